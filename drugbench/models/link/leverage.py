"""Statistical leverage scores (Mahoney & Drineas 2009), as in the R package rCUR."""

import numpy as np

SINGULAR_SHARE = 0.8


def leverage_scores(X: np.ndarray, rank: int | None = None) -> np.ndarray:
    """Each column's mean squared entry in the first `rank` right singular vectors of X, which is not centred.

    The default rank stops one short of 80% of the sum of the singular values.
    """
    wide = len(X) < X.shape[1]
    squares, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    singular = np.sqrt(np.maximum(squares[::-1], 0))
    if not singular.any():
        return np.full(X.shape[1], 1 / X.shape[1])
    rank = rank or max(1, int(np.count_nonzero(np.cumsum(singular) < SINGULAR_SHARE * singular.sum())))
    leading = vectors[:, ::-1][:, :rank]
    right = (leading / singular[:rank]).T @ X if wide else leading.T
    return np.einsum("ij,ij->j", right, right) / rank


def top_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """The best columns, in their original order. Of two equal ones the later wins."""
    return np.sort(np.argsort(scores, kind="stable")[-count:])
