"""Support vector regression of each gene on its neighbours: the non-linear predictors of Kim et al. 2016."""

import numpy as np

from drugbench.models.nbc.network import Neighbourhoods, Network
from drugbench.models.nbc.search import GAMMAS, fit_best
from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.rbf import radial

LANES = 8
"""Samples are padded to a multiple of this, the float32 values in a vector register. Padding is never learned from."""


class SVRPredictors:
    """A tuned radial SVR for each gene and threshold."""

    def __init__(self, network: Network, neighbourhoods: Neighbourhoods) -> None:
        self.genes, self.ranked, self.degrees = neighbourhoods
        samples = len(network.centred)
        profiles = np.ascontiguousarray(np.pad(network.centred, ((0, -samples % LANES), (0, 0))).T)
        self.profiles = profiles.astype(np.float32)
        self.multipliers, self.intercepts, self.gammas = _fit(
            self.profiles, profiles[self.genes], samples, self.ranked, self.degrees
        )

    def predict(self, queries: np.ndarray) -> np.ndarray:
        """(genes, thresholds, queries) from (all genes, queries); both are centred on the class means."""
        # Copies, because an estimator that was loaded from disk may hold read-only arrays.
        fitted = (self.profiles, self.ranked, self.degrees, self.multipliers, self.intercepts, self.gammas)
        return _predict(queries.astype(np.float32), *(np.array(array) for array in fitted))


@kernel()
def _fit(
    profiles: np.ndarray, targets: np.ndarray, samples: int, ranked: np.ndarray, degrees: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Multipliers, intercept and gamma for each gene and threshold. A neighbourhood that repeats is fitted once."""
    genes, levels = degrees.shape
    n = profiles.shape[1]
    multipliers, intercepts, gammas = np.zeros((genes, levels, n)), np.zeros((genes, levels)), np.zeros((genes, levels))
    kernels = np.empty((len(GAMMAS), n, n), np.float32)
    for gene in range(genes):
        distances, known = np.zeros((n, n), np.float32), 0
        for level in range(levels):
            if degrees[gene, level] > known:
                _add_distances(distances, profiles, profiles, ranked[gene, known : degrees[gene, level]])
                known = degrees[gene, level]
                for index in range(len(GAMMAS)):
                    radial(distances, GAMMAS[index], kernels[index])
                intercepts[gene, level], gammas[gene, level] = fit_best(
                    kernels, targets[gene], samples, multipliers[gene, level]
                )
    return multipliers, intercepts, gammas


@kernel(fastmath={"contract", "reassoc"})
def _predict(
    queries: np.ndarray,
    profiles: np.ndarray,
    ranked: np.ndarray,
    degrees: np.ndarray,
    multipliers: np.ndarray,
    intercepts: np.ndarray,
    gammas: np.ndarray,
) -> np.ndarray:
    genes, levels, n = multipliers.shape
    predictions = np.zeros((genes, levels, queries.shape[1]))
    K = np.empty((queries.shape[1], n), np.float32)
    for gene in range(genes):
        distances, known = np.zeros(K.shape, np.float32), 0
        for level in range(levels):
            if degrees[gene, level] > known:
                _add_distances(distances, queries, profiles, ranked[gene, known : degrees[gene, level]])
                known = degrees[gene, level]
                radial(distances, gammas[gene, level], K)
                for query in range(len(K)):
                    value = intercepts[gene, level]
                    for i in range(n):
                        value += K[query, i] * multipliers[gene, level, i]
                    predictions[gene, level, query] = value
            elif known:
                for query in range(len(K)):
                    predictions[gene, level, query] = predictions[gene, level - 1, query]
    return predictions


@kernel(fastmath={"contract"})
def _add_distances(distances: np.ndarray, queries: np.ndarray, profiles: np.ndarray, genes: np.ndarray) -> None:
    """Add these genes' terms to the squared distances between queries and samples."""
    for query in range(len(distances)):
        for gene in genes:
            value = queries[gene, query]
            for i in range(profiles.shape[1]):
                difference = value - profiles[gene, i]
                distances[query, i] += difference * difference
