"""Link filtering: choose the cell lines to train on, by query by committee (steps 1 to 16 of the paper)."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from drugbench.models.regressors.ridge import AutoRidge
from drugbench.models.regressors.svr import KERNELS, ScaledSVR
from drugbench.models.sharing import sharing


def filter_links(lines: np.ndarray, y: np.ndarray, cohort: np.ndarray, additions: int) -> np.ndarray:
    """Indices of the lines to keep: the more predictable half, then those on which a committee disagrees most."""
    kept = predictable_half(lines, y, *halves(lines, cohort))
    for _ in range(min(additions, len(lines) - len(kept))):
        rest = np.setdiff1d(np.arange(len(lines)), kept)
        kept = np.append(kept, rest[disagreement(lines[kept], y[kept], lines[rest]).argmax()])
    return kept


def halves(lines: np.ndarray, cohort: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Steps 1 to 5: the lines nearer to the cohort and those further off. A median line is in both."""
    order = np.argsort(euclidean_distances(lines, cohort, squared=True).min(axis=1), kind="stable")
    half = (len(lines) + 1) // 2
    return order[:half], order[-half:]


def predictable_half(lines: np.ndarray, y: np.ndarray, near: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Steps 6 to 14: the half that a ridge model of the other half predicts better."""

    def error(train: np.ndarray, test: np.ndarray) -> float:
        with sharing():  # A block of its own, so that the split's block does not hold on to the half.
            return np.mean((AutoRidge().fit(lines[train], y[train]).predict(lines)[test] - y[test]) ** 2)

    return near if error(far, near) <= error(near, far) else far


def disagreement(lines: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Steps 15.1 to 15.4: for each candidate, the variance of three SVRs' predictions."""
    # Only the largest variance matters, and single precision halves the costliest product. Training stays in double:
    # LIBSVM stops at a tolerance, so its answer can move by far more than a rounding error in its input.
    with sharing():
        committee = [ScaledSVR(kernel).fit(lines, y) for kernel in KERNELS]
        return np.var([member.predict(candidates, dtype=np.float32) for member in committee], axis=0)
