"""The choice of C and gamma for one gene's SVR: the answer of a 3 x 3 grid search with five unshuffled folds."""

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
    borders = _fold_borders(samples)
    trial = np.zeros(len(beta))
    best, best_cost, best_gamma = np.inf, COSTS[0], 0
    for gamma in range(len(GAMMAS)):
        reach = _reach(kernels[gamma], borders)
        for C in COSTS:
            floors = _error_floors(target, reach, C, borders)
            error, bounded = _cross_validate(kernels[gamma], target, C, borders, floors, best, trial)
            if error < best:
                best, best_cost, best_gamma = error, C, gamma
                for i in range(len(beta)):
                    beta[i] = trial[i]
            if not bounded:  # No multiplier reached C, so any larger C has the same solutions.
                break
    intercept, _ = _fit(kernels[best_gamma], target, best_cost, samples, samples, samples, beta)
    return intercept, GAMMAS[best_gamma]


@kernel()
def _fold_borders(samples: int) -> np.ndarray:
    """Where scikit-learn's KFold cuts. A class of under five has a fold for each sample."""
    folds = min(FOLDS, samples)
    borders = np.empty(folds + 1, np.int64)
    for fold in range(folds + 1):
        borders[fold] = fold * (samples // folds) + min(fold, samples % folds)
    return borders


@kernel()
def _cross_validate(
    K: np.ndarray, target: np.ndarray, C: float, borders: np.ndarray, errors: np.ndarray, best: float, beta: np.ndarray
) -> tuple[float, bool]:
    """The sum of the folds' mean squared errors, and whether any multiplier may have reached C.

    `errors` starts as a floor for each fold. Folds are solved, each from the last one's `beta`, only for as long as
    the sum can still come out below `best`.
    """
    bounded = False
    for fold in range(len(errors)):
        if errors.sum() >= best:
            return np.inf, True
        start, stop = borders[fold], borders[fold + 1]
        _, fitted = _fit(K, target, C, borders[-1], start, stop, beta)
        errors[fold] = 0
        for i in range(start, stop):
            errors[fold] += (fitted[i] - target[i]) ** 2 / (stop - start)
        for multiplier in beta:
            bounded |= abs(multiplier) == C
    return errors.sum(), bounded


@kernel()
def _fit(
    K: np.ndarray, target: np.ndarray, C: float, samples: int, start: int, stop: int, beta: np.ndarray
) -> tuple[float, np.ndarray]:
    """Train on the samples outside `start:stop`."""
    lower, upper = np.zeros(len(target)), np.zeros(len(target))
    for i in range(samples):
        if not start <= i < stop:
            lower[i], upper[i] = -C, C
    return solve(K, target, EPSILON, lower, upper, beta, TOLERANCE)


@kernel()
def _reach(K: np.ndarray, borders: np.ndarray) -> np.ndarray:
    """Each sample's sum of kernel values with the samples of the other folds."""
    reach, own = np.zeros(len(K), np.float32), np.zeros(len(K), np.float32)
    for fold in range(len(borders) - 1):
        start, stop = np.uint64(borders[fold]), np.uint64(borders[fold + 1])
        for j in range(start, stop):
            for i in range(len(K)):
                own[i] += K[j, i]
        for i in range(len(K)):
            reach[i] += np.float32(0) if start <= i < stop else own[i]
            own[i] = 0
    return reach


@kernel(fastmath={"contract", "reassoc", "nnan", "nsz"})
def _error_floors(target: np.ndarray, reach: np.ndarray, C: float, borders: np.ndarray) -> np.ndarray:
    """For each fold, a mean squared error that no model with this C can beat.

    A held-out prediction lies within C x reach of the intercept. So two errors differ by at least the gap between
    their targets less both of those margins, and the mean squared error is at least the variance that this implies.
    When the kernel is close to the identity, as it is for a large gamma, that rules it out without any fit.
    """
    floors = np.zeros(len(borders) - 1)
    for fold in range(len(floors)):
        start, stop = np.uint64(borders[fold]), np.uint64(borders[fold + 1])
        total = 0.0
        for i in range(start, stop):
            for j in range(start, i):
                total += max(abs(target[i] - target[j]) - C * (reach[i] + reach[j]), 0.0) ** 2
        floors[fold] = total / (stop - start) ** 2
    return floors
