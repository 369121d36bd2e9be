"""LIBSVM's classifier with C = 1 and the kernel (gamma u.v)^3, where gamma is scikit-learn's "scale"."""

import numpy as np

from drugbench.models.solvers import smo
from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.local.window import FAST, logistic, sample_weights, standardize


@kernel(fastmath=FAST)
def sweep(values: np.ndarray, labels: np.ndarray, query: np.ndarray, sizes: np.ndarray, balanced: bool) -> np.ndarray:
    """The logistic function of the query's margin. Each window starts from the last one's multipliers."""
    answers, multipliers = np.empty(len(sizes)), np.zeros(len(labels))
    for cell in range(len(sizes)):
        k = sizes[cell]
        window, scaled = standardize(values, query, k)
        gram, similarities = _cubic_kernel(window, scaled)
        costs = sample_weights(labels, k, balanced)
        target, lower, upper = np.empty(k), np.empty(k), np.empty(k)
        for i in range(k):
            target[i], lower[i], upper[i] = 2 * labels[i] - 1, costs[i] * (labels[i] - 1), costs[i] * labels[i]
        margin, _ = smo.solve(gram, target, 0.0, lower, upper, multipliers[:k], smo.TOLERANCE)
        for i in range(k):
            margin += multipliers[i] * similarities[i]
        answers[cell] = logistic(margin)
    return answers


@kernel(fastmath=FAST)
def _cubic_kernel(window: np.ndarray, query: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Among the window's samples, and between them and the query."""
    genes, k = window.shape
    samples, transposed = np.empty((k, genes), dtype=np.float32), np.empty((genes, k), dtype=np.float32)
    similarities, squares = np.zeros(k), 0.0
    for g in range(genes):
        for i in range(k):
            transposed[g, i] = window[g, i]
            similarities[i] += query[g] * window[g, i]
            squares += window[g, i] * window[g, i]
        for i in range(k):
            samples[i, g] = window[g, i]
    gamma = k / squares if squares > 0 else 1.0
    gram, factor = np.dot(samples, transposed), np.float32(gamma**3)
    entries = gram.reshape(k * k)
    for entry in range(k * k):
        entries[entry] *= factor * entries[entry] * entries[entry]
    for i in range(k):
        similarities[i] = (gamma * similarities[i]) ** 3
    return gram, similarities
