"""Methods that estimate each gene's location and scale within a data set."""

import numpy as np

from drugbench.errors import InputError

TOLERANCE = 1e-4
MAX_ITERATIONS = 1000


def zscore(X: np.ndarray) -> np.ndarray:
    """Each gene with mean 0 and standard deviation 1. A constant gene becomes 0."""
    return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), np.inf)


def combat(train: np.ndarray, cohort: np.ndarray, *, keep_train: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Parametric ComBat (Johnson et al. 2007) on two batches without covariates, as in the R package sva.

    Both batches move to their pooled mean and variance; with `keep_train`, the cohort moves to those of the training
    data. A gene that is constant within a batch is left as it is. A batch of one sample has no variance, so then only
    the means are adjusted.
    """
    batches = train, cohort
    usable = np.all([np.ptp(batch, axis=0) > 0 for batch in batches if len(batch) > 1], axis=0)
    if np.count_nonzero(usable) < 2:
        raise InputError(
            "`combat` needs at least 2 genes that vary in both the training data and the cohort.",
            "Check that the cohort's samples differ from each other, or choose another harmonisation.",
        )
    sizes = [len(batch) for batch in batches]
    means = [batch.mean(axis=0)[usable] for batch in batches]
    variances = [batch.var(axis=0)[usable] for batch in batches]
    weights = [1, 0] if keep_train else sizes
    centre, spread = np.average(means, 0, weights), np.sqrt(np.average(variances, 0, weights))

    def adjusted(index: int) -> np.ndarray:
        n, location = sizes[index], (means[index] - centre) / spread
        if min(sizes) == 1:
            shift, scale = _shrunk_location(location, 1.0, 1), np.ones_like(location)
        else:
            shift, scale = _empirical_bayes(location, variances[index] / spread**2 * n / (n - 1), n)
        slope, intercept = np.ones(len(usable)), np.zeros(len(usable))
        slope[usable] = 1 / np.sqrt(scale)
        intercept[usable] = centre - (centre + spread * shift) * slope[usable]
        result = batches[index] * slope
        result += intercept
        return result

    return train if keep_train else adjusted(0), adjusted(1)


def _empirical_bayes(location: np.ndarray, variance: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """A batch's mean and variance of each standardised gene, shrunk towards those of all genes."""
    # The inverse gamma prior, by moments. Both terms are multiplied by `between`, which is 0 on z-scores.
    typical, between = variance.mean(), variance.var(ddof=1)
    shift, scale = location, variance
    for _ in range(MAX_ITERATIONS):
        before = np.concatenate([shift, scale])
        shift = _shrunk_location(location, scale, n)
        squares = (n - 1) * variance + n * (location - shift) ** 2
        scale = (between * (typical + squares / 2) + typical**3) / (between * (n / 2 + 1) + typical**2)
        # As in sva, a negative shift never delays the stop.
        if not ((abs(np.concatenate([shift, scale]) - before) > TOLERANCE * before) & (before > 0)).any():
            break
    return shift, scale


def _shrunk_location(location: np.ndarray, scale: np.ndarray | float, n: int) -> np.ndarray:
    weight = n * location.var(ddof=1)
    return (weight * location + scale * location.mean()) / (weight + scale)
