"""Bernoulli naive Bayes with smoothing 1 and a uniform prior. A gene is on when it is above the window's mean."""

import numpy as np

from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.local.window import FAST, logistic


@kernel(fastmath=FAST)
def sweep(values: np.ndarray, labels: np.ndarray, query: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """P(responder). Each gene multiplies the odds by the ratio of the two classes' shares in the query's state."""
    probabilities = np.empty(len(sizes))
    totals, responders, seen = np.zeros(len(query)), 0.0, 0
    for cell in range(len(sizes)):
        k = sizes[cell]
        for i in range(seen, k):
            responders += labels[i]
            for g in range(len(query)):
                totals[g] += values[g, i]
        seen = k
        log_odds, odds = 0.0, 1.0
        for g in range(len(query)):
            alike = alike_responders = 0.0
            # Compared with k times the value, not with the mean, so that whole numbers tie exactly.
            for i in range(k):
                on = 1.0 if values[g, i] * k > totals[g] else 0.0
                alike += on
                alike_responders += on * labels[i]
            if query[g] * k <= totals[g]:
                alike, alike_responders = k - alike, responders - alike_responders
            odds *= (alike_responders + 1) * (k - responders + 2) / ((alike - alike_responders + 1) * (responders + 2))
            if g % 32 == 31:  # Logarithms are slow, but a longer product could overflow.
                log_odds, odds = log_odds + np.log(odds), 1.0
        probabilities[cell] = logistic(log_odds + np.log(odds))
    return probabilities
