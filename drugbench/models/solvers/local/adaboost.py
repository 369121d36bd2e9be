"""Discrete AdaBoost (SAMME) of 50 stumps, each chosen by weighted Gini impurity. Stumps need no scaling."""

import numpy as np

from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.local.window import logistic, sorted_window

ROUNDS = 50
# Weights sum to 1. A difference below this is rounding error, and must not decide between two equal stumps.
ROUNDING = 1e-12


@kernel()
def sweep(
    values: np.ndarray, labels: np.ndarray, query: np.ndarray, sizes: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """P(responder), as scikit-learn derives it from the stumps' weighted vote. `order` sorts each gene's values."""
    probabilities = np.empty(len(sizes))
    for cell in range(len(sizes)):
        probabilities[cell] = logistic(2 * _boost(values, labels, query, sorted_window(order, sizes[cell])))
    return probabilities


@kernel()
def _boost(values: np.ndarray, labels: np.ndarray, query: np.ndarray, order: np.ndarray) -> float:
    """The weighted mean of the stumps' votes on the query, from -1 to 1."""
    k = order.shape[1]
    weights, residuals, wrong = np.empty(k), np.empty(k), np.empty(k, dtype=np.bool_)
    for i in range(k):
        weights[i] = 1 / k
    votes = say = 0.0
    for _ in range(ROUNDS):
        share = 0.0
        for i in range(k):
            share += weights[i] * labels[i]
        for i in range(k):
            residuals[i] = weights[i] * (labels[i] - share)
        gene, threshold = _best_stump(values, order, weights, residuals)

        lead_below = 0.0
        for i in range(k):
            lead_below += weights[i] * (2 * labels[i] - 1) * (values[gene, i] <= threshold)
        below, above = lead_below > ROUNDING, 2 * share - 1 - lead_below > ROUNDING
        vote = 1.0 if (below if query[gene] <= threshold else above) else -1.0
        error = 0.0
        for i in range(k):
            wrong[i] = (below if values[gene, i] <= threshold else above) != (labels[i] > 0)
            error += weights[i] * wrong[i]

        if error >= 0.5 - ROUNDING:
            break
        weight = np.log((1 - error) / error) if error > 0 else 1.0
        votes, say = votes + weight * vote, say + weight
        if error == 0:
            break
        # After reweighting, the samples that this stump got wrong hold half of the weight.
        up, down = 0.5 / error, 0.5 / (1 - error)
        for i in range(k):
            weights[i] *= up if wrong[i] else down
    return votes / say if say > 0 else 0.0


@kernel(fastmath={"contract"})
def _best_stump(values: np.ndarray, order: np.ndarray, weights: np.ndarray, residuals: np.ndarray) -> tuple[int, float]:
    """The gene and threshold that lower the impurity most; of equals, the first.

    With weight w and summed residual r below the threshold, the impurity falls in proportion to r^2 / (w (1 - w)).
    """
    best, best_gene, threshold = -1.0, 0, np.inf
    for gene in range(len(order)):
        weight = residual = 0.0
        for place in range(order.shape[1] - 1):
            i = order[gene, place]
            weight += weights[i]
            residual += residuals[i]
            spread = weight * (1 + ROUNDING - weight)
            if residual * residual > best * spread:
                low, high = values[gene, i], values[gene, order[gene, place + 1]]
                if low < high:
                    best, best_gene, threshold = residual * residual / spread + ROUNDING, gene, (low + high) / 2
    return best_gene, threshold
