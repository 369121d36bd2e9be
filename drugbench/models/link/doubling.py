"""Feature vector construction: each sample is linked to a synthetic one near it."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances


def doubled(X: np.ndarray, step: float) -> np.ndarray:
    """Each profile, followed by the point `step` of the way from it to its nearest other sample."""
    distances = euclidean_distances(X, squared=True)
    np.fill_diagonal(distances, np.inf)
    links = np.empty((len(X), 2, X.shape[1]))
    # Row by row, since whole-matrix arithmetic would need three temporary copies of X.
    for link, profile, neighbour in zip(links, X, distances.argmin(axis=1), strict=True):
        link[0], link[1] = profile, profile + step * (X[neighbour] - profile)
    return links.reshape(len(X), -1)
