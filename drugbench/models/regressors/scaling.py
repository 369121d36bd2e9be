"""Inner products of standardised samples: all that ridge, SVR and Gaussian kernels need to know of the genes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from drugbench.models.sharing import shared

# Genes are standardised a block at a time, so that no second copy of a large matrix is made.
BLOCK = 512
# The mean of a constant gene is off by rounding, which leaves it this much spread at most, relative to its size.
ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Scaling:
    """Training samples, with what gives each gene mean 0 and standard deviation 1 (n - 1 in the denominator)."""

    X: np.ndarray
    mean: np.ndarray
    factor: np.ndarray
    """One over the standard deviation; 0 for a constant gene, which drops it."""

    @property
    def n_varying(self) -> int:
        """The number of genes that count, and at least 1, since kernels divide by it."""
        return max(1, int(np.count_nonzero(self.factor)))

    def standardize(self, samples: np.ndarray, genes: slice = slice(None)) -> np.ndarray:
        centred = samples[:, genes] - self.mean[genes]
        centred *= self.factor[genes]
        return centred

    def blocks(self, samples: np.ndarray) -> Iterator[np.ndarray]:
        return (self.standardize(samples, genes) for genes in _gene_blocks(samples))


def _gene_blocks(X: np.ndarray) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, X.shape[1], BLOCK)]


@shared
def scaling_of(X: np.ndarray) -> Scaling:
    mean = X.mean(axis=0)
    centred = (X[:, genes] - mean[genes] for genes in _gene_blocks(X))
    squares = np.concatenate([np.einsum("ij,ij->j", block, block) for block in centred])
    deviation = np.sqrt(squares / max(1, len(X) - 1))
    return Scaling(X, mean, np.divide(1, deviation, out=np.zeros_like(mean), where=deviation > ROUNDING * abs(mean)))


@shared
def gram(scaling: Scaling) -> np.ndarray:
    """Inner products among the training samples."""
    products = np.zeros((len(scaling.X), len(scaling.X)))
    for block in scaling.blocks(scaling.X):
        products += block @ block.T
    return products


@shared
def cross_gram(scaling: Scaling, queries: np.ndarray, dtype: type = np.float64) -> np.ndarray:
    """Inner products of the queries (rows) with the training samples, multiplied in the precision `dtype`."""
    products: np.ndarray = np.zeros((len(queries), len(scaling.X)), dtype)
    for query_block, block in zip(scaling.blocks(queries), scaling.blocks(scaling.X), strict=True):
        products += query_block.astype(dtype, copy=False) @ block.astype(dtype, copy=False).T
    return products
