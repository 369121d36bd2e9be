"""Ridge regression of each gene on its neighbours (Kim et al. 2016, step 3)."""

import numpy as np

from drugbench.models.nbc.network import Neighbourhoods, Network
from drugbench.models.solvers.cholesky import factorise, new_system, substitute
from drugbench.models.solvers.jit import kernel

PENALTY = 1e-3
"""The paper's lambda. Genes are centred on their class means, so the intercept is not penalised."""


class RidgePredictors:
    """A linear predictor for each gene and threshold."""

    def __init__(self, network: Network, neighbourhoods: Neighbourhoods) -> None:
        self.genes = neighbourhoods.genes
        self.weights = _fit(network.centred.T.copy(), network.gram, *neighbourhoods)

    def predict(self, queries: np.ndarray) -> np.ndarray:
        """(genes, thresholds, queries) from (all genes, queries); both are centred on the class means."""
        return np.tensordot(self.weights, queries, axes=1)


@kernel()
def _fit(
    profiles: np.ndarray, gram: np.ndarray, genes: np.ndarray, ranked: np.ndarray, degrees: np.ndarray
) -> np.ndarray:
    """Weights as (genes, thresholds, all genes). Each is solved in the smaller space: neighbours or samples."""
    weights = np.zeros((len(genes), degrees.shape[1], len(gram)))
    for row in range(len(genes)):
        # Somewhat past the number of samples, one shared factor is still cheaper than one for each threshold.
        few = 0
        while few < degrees.shape[1] and degrees[row, few] <= 2 * profiles.shape[1]:
            few += 1
        if few > 0:
            _fit_primal(gram, genes[row], ranked[row], degrees[row, :few], weights[row, :few])
        if few < degrees.shape[1]:
            _fit_dual(profiles, genes[row], ranked[row], degrees[row, few:], weights[row, few:])
    return weights


@kernel()
def _fit_primal(gram: np.ndarray, gene: int, ranked: np.ndarray, degrees: np.ndarray, weights: np.ndarray) -> None:
    """w = (A'A + lambda I)^-1 A'x. The factor of the widest neighbourhood begins with that of every narrower one."""
    size = degrees[-1]
    system = new_system(size)
    for i in range(size):
        products, equation = gram[ranked[i]], system[i]
        for j in range(np.uint64(i), np.uint64(size)):
            equation[j] = products[np.uint64(ranked[j])]
        equation[i] += PENALTY
        equation[-1] = products[gene]
    factorise(system)
    solution = np.empty(size)
    for level in range(len(degrees)):
        substitute(system, solution[: degrees[level]])
        for i in range(degrees[level]):
            weights[level, ranked[i]] = solution[i]


@kernel(fastmath={"contract", "reassoc"})
def _fit_dual(profiles: np.ndarray, gene: int, ranked: np.ndarray, degrees: np.ndarray, weights: np.ndarray) -> None:
    """w = A'(AA' + lambda I)^-1 x, where AA' grows by one term for each new neighbour."""
    n = profiles.shape[1]
    products, solution = np.zeros((n, n)), np.empty(n)
    for level in range(len(degrees)):
        for rank in range(degrees[level - 1] if level else 0, degrees[level]):
            profile = profiles[ranked[rank]]
            for i in range(n):
                value = profile[i]
                for j in range(n):
                    products[i, j] += value * profile[j]
        system = new_system(n)
        for i in range(n):
            for j in range(n):
                system[i, j] = products[i, j]
            system[i, i] += PENALTY
            system[i, -1] = profiles[gene, i]
        factorise(system)
        substitute(system, solution)
        for neighbour in ranked[: degrees[level]]:
            weight = 0.0
            for i in range(n):
                weight += profiles[neighbour, i] * solution[i]
            weights[level, neighbour] = weight
