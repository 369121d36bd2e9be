"""The AUC of many columns at once, in whole numbers, so that equal AUCs are exactly equal.

A column's concordance is the number of (responder, non-responder) pairs that it ranks rightly, less the number that it
ranks wrongly. Then AUC = 1/2 + concordance / (2 x pairs), with ties counting one half.
"""

import numpy as np

from drugbench.models.solvers.jit import kernel

# So many columns of a few hundred rows stay in the processor's cache while every pair visits them.
BLOCK = 512
# Comparing all pairs beats sorting each column until there are this many pairs for each sample.
MOST_PAIRS_PER_SAMPLE = 120


def concordance(X: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each column of X, over `rows`, whose labels are `y`."""
    X, rows = _as_table(X), np.asarray(rows, dtype=np.int64)
    responders, others = rows[y == 1], rows[y == 0]
    totals = np.zeros(X.shape[1], dtype=np.int32)
    if len(responders) * len(others) <= MOST_PAIRS_PER_SAMPLE * len(rows):
        _add_pairs(X, responders, others, totals)
        return totals
    for start in range(0, X.shape[1], BLOCK):
        block = slice(start, start + BLOCK)
        first, second = (np.sort(X[members, block].T.copy(), axis=1) for members in (responders, others))
        totals[block] = _count_lower(first, second) - _count_lower(second, first)
    return totals


def concordance_without_each(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Row i holds each column's concordance without sample i: leaving it out only takes its own pairs away."""
    X, rows = _as_table(X), np.arange(len(y), dtype=np.int64)
    responders, others = rows[y == 1], rows[y == 0]
    own = np.zeros(X.shape, dtype=np.int32)
    for i in responders:
        _add_pairs(X, rows[i : i + 1], others, own[i])
    for i in others:
        _add_pairs(X, responders, rows[i : i + 1], own[i])
    return own[responders].sum(axis=0, dtype=np.int32) - own


def auc(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each column of X."""
    return 0.5 + concordance(X, np.arange(len(y)), y) / (2 * np.sum(y == 1) * np.sum(y == 0))


def auc_without_each(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Row i holds each column's AUC without sample i, or 1/2 if that leaves one class."""
    pairs = (np.sum(y == 1) - (y == 1)) * (np.sum(y == 0) - (y == 0))
    return 0.5 + concordance_without_each(X, y) / (2 * np.maximum(pairs, 1))[:, None]


def _as_table(X: np.ndarray) -> np.ndarray:
    """Read-only float32, as a study's matrix is: one compiled kernel serves all, and that matrix is never copied."""
    table = np.ascontiguousarray(X, dtype=np.float32).view()
    table.flags.writeable = False
    return table


@kernel()
def _add_pairs(X: np.ndarray, responders: np.ndarray, others: np.ndarray, totals: np.ndarray) -> None:
    """Compare all pairs, many columns to an instruction."""
    whole = len(others) - len(others) % 4
    for start in range(0, X.shape[1], BLOCK):
        block = slice(start, start + BLOCK)
        total = totals[block]
        for i in responders:
            x = X[i, block]
            for j in range(0, whole, 4):
                a, b = X[others[j], block], X[others[j + 1], block]
                c, d = X[others[j + 2], block], X[others[j + 3], block]
                for g in range(len(total)):
                    total[g] += _sign(x[g], a[g]) + _sign(x[g], b[g]) + _sign(x[g], c[g]) + _sign(x[g], d[g])
            for j in range(whole, len(others)):
                a = X[others[j], block]
                for g in range(len(total)):
                    total[g] += _sign(x[g], a[g])


@kernel()
def _count_lower(values: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """For each row, the pairs in which the rival is the lower. Rows are sorted, so one merge counts them all."""
    counts = np.zeros(len(values), np.int64)
    for row in range(len(values)):
        i = j = total = 0
        while i < values.shape[1] and j < rivals.shape[1]:
            lower = rivals[row, j] < values[row, i]
            total += lower * (values.shape[1] - i)
            i, j = i + (not lower), j + lower
        counts[row] = total
    return counts


@kernel()
def _sign(responder: float, other: float) -> int:
    return int(responder > other) - int(responder < other)
