"""BMTMKL's kernels: how alike two samples are, by each table of features."""

from collections.abc import Sequence

import numpy as np

from drugbench.models.regressors.scaling import cross_gram, gram, scaling_of

# Squared widths of the Gaussian kernels, in multiples of the number of features.
WIDTHS = (0.25, 1.0, 4.0)


def view_kernels(X: np.ndarray, queries: np.ndarray, views: Sequence[int]) -> np.ndarray:
    """Kernels x queries x training samples. X holds the genes and then tables as wide as `views` says."""
    if not views:
        return np.array(gaussian_kernels(X, queries))
    edges = X.shape[1] - np.cumsum(views[::-1])[::-1]
    genes, *tables = zip(np.split(X, edges, axis=1), np.split(queries, edges, axis=1), strict=True)
    kernels = gaussian_kernels(*genes)
    for table, query_table in tables:
        binary = np.isin(table, (0, 1)).all()
        kernels += [jaccard_kernel(table, query_table)] if binary else gaussian_kernels(table, query_table)
    return np.array(kernels)


def gaussian_kernels(X: np.ndarray, queries: np.ndarray) -> list[np.ndarray]:
    """exp(-|u - v|^2 / 2s^2) at each width, on features standardised by the training samples."""
    scaling = scaling_of(X)
    query_norms, norms = (sum(np.einsum("ij,ij->i", z, z) for z in scaling.blocks(M)) for M in (queries, X))
    products = gram(scaling) if queries is X else cross_gram(scaling, queries)
    distances = np.maximum(np.add.outer(query_norms, norms) - 2 * products, 0)
    return [np.exp(distances / (-2 * width * scaling.n_varying)) for width in WIDTHS]


def jaccard_kernel(X: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The features that two samples both have, over those that either has. Two samples with none are alike."""
    both = queries @ X.T
    either = np.add.outer((queries**2).sum(axis=1), (X**2).sum(axis=1)) - both
    return np.divide(both, either, out=np.ones_like(both), where=either > 0)
