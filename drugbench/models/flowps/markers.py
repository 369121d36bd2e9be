"""Marker genes (Borisov et al. 2021, section 2.1).

X is a whole study's matrix, without NaN. Only `rows` are read, and `y` holds their labels, 0 or 1.
"""

import numpy as np

from drugbench.models.flowps.auc import concordance, concordance_without_each


def top_auc(X: np.ndarray, rows: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """The `count` columns whose AUC is furthest from 1/2, best first. Of equals the earlier column wins."""
    return _contenders(np.abs(concordance(X, rows, y)), count, slack=0)[:count]


def core_markers(X: np.ndarray, rows: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """The columns that are among the top `count` whichever sample is left out, best first.

    If fewer than two are, take those that occur in the most lists: the first two, and any that tie with the second, up
    to `count`.
    """
    # One sample is in no more pairs than the larger class has members, which bounds how far two genes can close up.
    slack = 2 * max(np.sum(y == 1), np.sum(y == 0))
    genes = _contenders(np.abs(concordance(X, rows, y)), count, slack)
    count = min(count, len(genes))
    strength = np.abs(concordance_without_each(X[np.ix_(rows, genes)], y))
    standing = strength.astype(np.int64) * X.shape[1] - genes
    last_place = np.partition(standing, -count, axis=1)[:, [-count]]
    lists = np.sum(standing >= last_place, axis=0)
    needed = np.sort(lists)[-min(2, count)]
    core = np.flatnonzero(lists >= needed)
    return genes[np.sort(core[np.argsort(-lists[core], kind="stable")[:count]])]


def _contenders(strength: np.ndarray, count: int, slack: int) -> np.ndarray:
    """The columns within `slack` of the top `count`, best first."""
    if count < 1:
        raise ValueError(f"count must be at least 1, not {count}.")
    place = -min(count, len(strength))
    genes = np.flatnonzero(strength >= np.partition(strength, place)[place] - slack)
    return genes[np.argsort(-strength[genes], kind="stable")]
