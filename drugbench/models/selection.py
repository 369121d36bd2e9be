"""Gene selection on some rows of a study's matrix, without copying them.

Every selector is called as `selector(X, rows, y, count, seed)`. X is the whole float32 matrix, `rows` are the training
rows and `y` their labels. The answer depends on `X[rows]` alone.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from drugbench.models.flowps.markers import core_markers, top_auc
from drugbench.models.solvers.jit import kernel

BINS = 10
"""Kim et al. do not say how many intervals they cut a gene's range into."""
GENES_PER_BLOCK = 256
"""The bin counts of this many genes fit in the processor's first cache."""


def select_genes(
    method: str, X: np.ndarray, rows: np.ndarray, y: np.ndarray | None, count: int, seed: int
) -> np.ndarray:
    """The columns that `method` picks, best first. Ties go to the lower index, and constant genes rank last."""
    if method not in SELECTORS:
        raise ValueError(f"Unknown gene selection {method!r}; choose from {', '.join(SELECTORS)}.")
    rows = np.array(rows, dtype=np.int64)
    if len(rows) == 0 or rows.min() < 0 or rows.max() >= len(X):
        raise ValueError(f"Gene selection needs one or more rows, numbered from 0 to {len(X) - 1}.")
    if method in SUPERVISED:
        if y is None or len(y) != len(rows) or not np.array_equal(np.unique(y), [0, 1]):
            raise ValueError(f"Gene selection by {method} needs a label, 0 or 1, for each row, and both classes.")
        y = np.array(y, dtype=np.int64)
    # A read-only view, so that the kernels are compiled for one type of array.
    X = np.ascontiguousarray(X, dtype=np.float32).view()
    X.flags.writeable = False
    return SELECTORS[method](X, rows, y, count, seed)


def chi2_binned(X: np.ndarray, rows: np.ndarray, y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Pearson's chi-square of the table of classes by equal-width bins (Kim et al. 2016, step 1)."""
    _, low, high = _summarise(X, rows, y)
    # Tables that differ only in the order of their bins must tie, whatever the rounding of their sums.
    return _best(_binned_dependence(X, rows, y, low, high).round(10), low < high, count)


def chi2_sums(X: np.ndarray, rows: np.ndarray, y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """scikit-learn's chi-square, which treats each class's sum of a gene as a count. Values must not be negative."""
    observed, low, high = _summarise(X, rows, y)
    expected = np.outer(np.bincount(y) / len(y), observed.sum(axis=0))
    with np.errstate(divide="ignore", invalid="ignore"):
        return _best(((observed - expected) ** 2 / expected).sum(axis=0), low < high, count)


def most_variable(X: np.ndarray, rows: np.ndarray, y: Any, count: int, seed: int) -> np.ndarray:
    """The genes of the largest variance."""
    sums, low, high = _summarise(X, rows, np.zeros_like(rows))
    return _best(_squared_deviations(X, rows, sums[0] / len(rows)), low < high, count)


def at_random(X: np.ndarray, rows: np.ndarray, y: Any, count: int, seed: int) -> np.ndarray:
    """A seeded draw: the control for any other selection."""
    _, low, high = _summarise(X, rows, np.zeros_like(rows))
    return _best(np.random.default_rng(seed).random(low.shape), low < high, count)


def every_gene(X: np.ndarray, rows: np.ndarray, y: Any, count: int, seed: int) -> np.ndarray:
    """All columns in their order, whatever `count` is."""
    return np.arange(X.shape[1])


SELECTORS: dict[str, Callable[[np.ndarray, np.ndarray, Any, int, int], np.ndarray]] = {
    "chi2": chi2_binned,
    "chi2_sums": chi2_sums,
    "auc": lambda X, rows, y, count, seed: top_auc(X, rows, y, count),
    "core_markers": lambda X, rows, y, count, seed: core_markers(X, rows, y, count),
    "variance": most_variable,
    "random": at_random,
    "all": every_gene,
}
SUPERVISED = frozenset({"chi2", "chi2_sums", "auc", "core_markers"})
"""The selectors that need labels."""


def _best(scores: np.ndarray, varies: np.ndarray, count: int) -> np.ndarray:
    ranks = np.where(varies & ~np.isnan(scores), -scores, np.inf)
    last = min(count, len(ranks)) - 1
    contenders = np.flatnonzero(ranks <= np.partition(ranks, last)[last])
    return contenders[np.argsort(ranks[contenders], kind="stable")[:count]]


@kernel()
def _summarise(X: np.ndarray, rows: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's sum in each class, its minimum and its maximum."""
    sums = np.zeros((2, X.shape[1]))
    low, high = X[rows[0]].copy(), X[rows[0]].copy()
    for sample in range(len(rows)):
        values, total = X[rows[sample]], sums[y[sample]]
        for gene in range(len(values)):
            value = values[gene]
            total[gene] += value
            low[gene] = min(low[gene], value)
            high[gene] = max(high[gene], value)
    return sums, low, high


@kernel()
def _squared_deviations(X: np.ndarray, rows: np.ndarray, means: np.ndarray) -> np.ndarray:
    total = np.zeros(X.shape[1])
    for row in rows:
        for gene in range(X.shape[1]):
            total[gene] += (X[row, gene] - means[gene]) ** 2
    return total


@kernel()
def _binned_dependence(X: np.ndarray, rows: np.ndarray, y: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """For each gene, the sum over occupied bins of (sensitive samples)^2 / (samples).

    With two classes, chi-square is this sum times a positive constant, less another constant.
    """
    dependence = np.zeros(X.shape[1])
    for start in range(0, X.shape[1], GENES_PER_BLOCK):
        block = slice(start, start + GENES_PER_BLOCK)
        bottom, top = low[block], high[block]
        counts = np.zeros((2, len(bottom), BINS), np.int32)
        bins = np.zeros(len(bottom), np.uint32)
        for sample in range(len(rows)):
            values, table = X[rows[sample]][block], counts[y[sample]]
            for gene in range(len(values)):
                span = max(np.float64(top[gene]) - bottom[gene], 1e-300)
                bins[gene] = np.int32(min((np.float64(values[gene]) - bottom[gene]) * BINS / span, BINS - 1.0))
            for gene in range(len(values)):
                table[gene, min(bins[gene], np.uint32(BINS - 1))] += 1
        for gene in range(len(bottom)):
            for term in range(BINS):
                resistant, sensitive = counts[0, gene, term], counts[1, gene, term]
                dependence[start + gene] += sensitive * sensitive / max(resistant + sensitive, 1)
    return dependence
