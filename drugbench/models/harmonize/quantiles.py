"""Methods that keep only the order of the genes within each sample."""

import numpy as np


def mean_distribution(X: np.ndarray) -> np.ndarray:
    """The mean of the sorted samples."""
    return np.sort(X, axis=1).mean(axis=0)


def onto_distribution(X: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Give each sample's genes the sorted values of `target`, in the sample's own order."""
    result = np.empty(X.shape)
    for sample, mapped in zip(X, result, strict=True):
        order = np.argsort(sample)
        mapped[order] = share_among_ties(sample[order], target)
    return result


def share_among_ties(ordered: np.ndarray, target: np.ndarray) -> np.ndarray:
    """`target`, with its mean over each run of equal values in `ordered`."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    lengths = np.diff(starts, append=len(ordered))
    return np.repeat(np.add.reduceat(target, starts) / lengths, lengths)


def ranks(X: np.ndarray) -> np.ndarray:
    """Each gene's rank within its sample, over the number of genes. Ties share their mean rank."""
    return onto_distribution(X, np.arange(1, X.shape[1] + 1) / X.shape[1])
