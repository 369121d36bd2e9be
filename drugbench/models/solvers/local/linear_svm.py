"""liblinear's default SVM: minimise |w|^2 / 2 + sum_i c_i max(0, 1 - y_i w.x_i)^2, with a constant 1 among the x.

The loss is quadratic for a given set of samples inside the margin, so Newton's method ends, exactly, once a step leaves
that set as it was (Keerthi and DeCoste 2005). From the last window's solution that takes a step or two.
"""

import numpy as np

from drugbench.models.solvers.cholesky import factorise, new_system, substitute
from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.local.window import FAST, logistic, sample_weights, standardize

MAX_STEPS = 200


@kernel()
def sweep(
    values: np.ndarray, labels: np.ndarray, query: np.ndarray, sizes: np.ndarray, balanced: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The logistic function of the query's margin, and the sum over the windows of each gene's |w|."""
    genes = len(query)
    answers, importances, w = np.empty(len(sizes)), np.zeros(genes), np.zeros(genes + 1)
    for cell in range(len(sizes)):
        k = sizes[cell]
        window, scaled = standardize(values, query, k)
        signed = np.empty((genes + 1, k))
        for i in range(k):
            signed[genes, i] = 2 * labels[i] - 1
        for g in range(genes):
            for i in range(k):
                signed[g, i] = window[g, i] * (2 * labels[i] - 1)
        _newton(signed, sample_weights(labels, k, balanced), w)
        margin = w[genes]
        for g in range(genes):
            margin += w[g] * scaled[g]
            importances[g] += abs(w[g])
        answers[cell] = logistic(margin)
    return answers, importances


@kernel(fastmath=FAST)
def _newton(signed: np.ndarray, costs: np.ndarray, w: np.ndarray) -> None:
    """Improve w in place. Column i of `signed` is y_i x_i."""
    margins = _margins(signed, w)
    for _ in range(MAX_STEPS):
        target = _least_squares(signed, costs, margins)
        reached = _margins(signed, target)
        crossed = 0
        for i in range(len(costs)):
            crossed += (margins[i] < 1) != (reached[i] < 1)
        before = _objective(w, margins, costs)
        # Full steps can cycle, so halve the step until the objective falls.
        step = 1.0
        while crossed and step > 1e-9 and _objective(target, reached, costs) >= before:
            step /= 2
            for g in range(len(w)):
                target[g] = (target[g] + w[g]) / 2
            for i in range(len(costs)):
                reached[i] = (reached[i] + margins[i]) / 2
        for g in range(len(w)):
            w[g] = target[g]
        margins = reached
        if not crossed or step <= 1e-9:
            return


@kernel(fastmath=FAST)
def _margins(signed: np.ndarray, w: np.ndarray) -> np.ndarray:
    margins = np.zeros(signed.shape[1])
    for g in range(len(w)):
        weight = w[g]
        for i in range(len(margins)):
            margins[i] += weight * signed[g, i]
    return margins


@kernel(fastmath=FAST)
def _objective(w: np.ndarray, margins: np.ndarray, costs: np.ndarray) -> float:
    total = 0.0
    for g in range(len(w)):
        total += w[g] * w[g] / 2
    for i in range(len(costs)):
        total += costs[i] * max(0.0, 1 - margins[i]) ** 2
    return total


@kernel(fastmath=FAST)
def _least_squares(signed: np.ndarray, costs: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Solve (I / 2 + sum c x x') w = sum c y x, summing over the samples inside the margin."""
    width = len(signed)
    inside, count = np.empty((len(costs), width)), 0
    system, w = new_system(width), np.empty(width)
    for i in range(len(costs)):
        if margins[i] < 1:
            root = np.sqrt(costs[i])
            for g in range(width):
                inside[count, g] = root * signed[g, i]
                system[g, -1] += costs[i] * signed[g, i]
            count += 1
    products = np.dot(inside[:count].T, inside[:count])
    for g in range(width):
        for h in range(g, width):
            system[g, h] = products[g, h]
        system[g, g] += 0.5
    factorise(system)
    substitute(system, w)
    return w
