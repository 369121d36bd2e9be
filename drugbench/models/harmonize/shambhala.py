"""Shambhala-2 (Borisov et al. 2022): quantile normalisation, CuBlock, and rescaling to a reference set."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from drugbench.errors import InputError
from drugbench.models.harmonize.quantiles import mean_distribution, onto_distribution, share_among_ties
from drugbench.models.solvers.cublock import SMALL_BLOCK, cublock

ROUNDS = 30
CLUSTERS = 5
COMPONENTS = 50


class Shambhala:
    """What the calibration set P and the reference set Q contribute. Each sample is then transformed alone.

    The original clusters the genes anew for each sample, on P and that sample. Here they are clustered once, on P.
    """

    def __init__(self, calibration: np.ndarray, reference: np.ndarray, *, seed: int = 0) -> None:
        if calibration.shape[1] <= CLUSTERS * SMALL_BLOCK:
            raise InputError(
                f"`shambhala` needs more than {CLUSTERS * SMALL_BLOCK} genes, and the data sets share "
                f"{calibration.shape[1]}.",
                f"It reshapes {CLUSTERS} clusters of genes, and skips those of {SMALL_BLOCK} genes or fewer.",
                "Use `quantile` or `rank`.",
            )
        if len(reference) < 2:
            raise InputError(
                "`shambhala` needs at least 2 samples in its reference set, to measure each gene's spread.",
                "Give a larger reference set, or none, which uses the training data.",
            )
        self.n_calibration, self.distribution = len(calibration), mean_distribution(calibration)
        self.clusters = gene_clusters(onto_distribution(calibration, self.distribution), seed)
        # The original multiplies the spread of natural logarithms by ln 2.
        self.mean, self.spread = reference.mean(axis=0), np.log(2) * reference.std(axis=0, ddof=1)

    def transform(self, X: np.ndarray) -> np.ndarray:
        result = np.empty(X.shape)
        for sample, shaped in zip(X, result, strict=True):
            order = np.argsort(sample)
            target = (self.n_calibration * self.distribution + sample[order]) / (self.n_calibration + 1)
            shaped[order] = cublock(share_among_ties(sample[order], target), self.clusters.take(order, axis=1))
        result *= self.spread
        result += self.mean
        return result


def gene_clusters(calibration: np.ndarray, seed: int) -> np.ndarray:
    """Rounds x genes: each gene's cluster in each run of k-means."""
    starts = np.random.default_rng(seed).integers(2**31, size=ROUNDS)
    # One thread, since k-means sums in an order that depends on their number.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Fewer distinct genes than clusters does no harm.
        genes = _leading_components(calibration)
        runs = [KMeans(CLUSTERS, n_init=1, max_iter=1000, random_state=start).fit(genes) for start in starts]
    return np.array([run.labels_ for run in runs], dtype=np.uint8)


def _leading_components(calibration: np.ndarray) -> np.ndarray:
    """Genes x at most 50 coordinates, which keep the distances that decide between five clusters."""
    centred = calibration - calibration.mean(axis=1, keepdims=True)
    if len(centred) <= COMPONENTS:
        return np.ascontiguousarray(centred.T)
    if len(centred) > centred.shape[1]:  # The same coordinates, from the smaller matrix.
        squares, vectors = np.linalg.eigh(centred.T @ centred)
        return vectors[:, -COMPONENTS:] * np.sqrt(np.maximum(squares[-COMPONENTS:], 0))
    return centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, -COMPONENTS:]
