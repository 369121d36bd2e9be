"""The choice of C and gamma for one gene's SVR, by 5-fold cross-validation."""

import numpy as np

from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.smo import TOLERANCE, solve

COSTS = (0.1, 1.0, 10.0)
GAMMAS = (0.1, 1.0, 10.0)
EPSILON = 0.1
FOLDS = 5


@kernel()
def fit_best(kernels: np.ndarray, target: np.ndarray, samples: int, beta: np.ndarray) -> tuple[float, float]:
    """Tune, then fit `beta` on all samples. Returns the intercept and gamma. `kernels` holds one matrix per gamma."""
    folds = min(FOLDS, samples)
    best, best_cost, best_gamma = np.inf, 0, 0
    for gamma in range(len(GAMMAS)):
        for cost in range(len(COSTS)):
            error = 0.0
            for fold in range(folds):
                start = fold * (samples // folds) + min(fold, samples % folds)
                stop = start + samples // folds + (fold < samples % folds)
                _, fitted = _fit(kernels[gamma], target, samples, start, stop, COSTS[cost], beta, TOLERANCE)
                for i in range(start, stop):
                    error += (fitted[i] - target[i]) ** 2 / (stop - start)
                if error > best:
                    break
            if error < best:
                best, best_cost, best_gamma = error, cost, gamma
    intercept, _ = _fit(kernels[best_gamma], target, samples, samples, samples, COSTS[best_cost], beta, TOLERANCE)
    return intercept, GAMMAS[best_gamma]


@kernel()
def _fit(
    K: np.ndarray, target: np.ndarray, samples: int, start: int, stop: int, C: float, beta: np.ndarray, tolerance: float
) -> tuple[float, np.ndarray]:
    """Train on the samples outside `start:stop`."""
    lower, upper = np.zeros(len(target)), np.zeros(len(target))
    for i in range(samples):
        if not start <= i < stop:
            lower[i], upper[i] = -C, C
    return solve(K, target, EPSILON, lower, upper, beta, tolerance)
