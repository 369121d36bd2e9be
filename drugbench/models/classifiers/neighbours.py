"""k nearest neighbours, with one search for every k."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.neighbors import NearestNeighbors

from drugbench.models.binary import BinaryClassifier
from drugbench.models.parameters import check_number


class NeighbourVote(BinaryClassifier):
    """scikit-learn's `KNeighborsClassifier`, except that with fewer than `n_neighbors` samples they all vote."""

    grid_parameters = ("n_neighbors",)

    def __init__(self, n_neighbors: int = 5, metric: str = "euclidean") -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        _check_sizes([self.n_neighbors])
        samples, self.labels_ = self._training_set(X, y)
        self.index_ = NearestNeighbors(metric=self.metric).fit(samples)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        [share] = self._vote_shares(self._queries(X), [self.n_neighbors])
        return np.column_stack([1 - share, share])

    def score_grid(
        self, points: Sequence[Mapping[str, Any]], X: np.ndarray, y: np.ndarray, queries: np.ndarray
    ) -> np.ndarray:
        """The second class's share of the vote, at each point."""
        sizes = [point.get("n_neighbors", self.n_neighbors) for point in points]
        _check_sizes(sizes)
        return clone(self).fit(X, y)._vote_shares(queries, sizes)

    def _vote_shares(self, queries: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        voters = np.minimum(sizes, len(self.labels_))
        nearest = self.index_.kneighbors(queries, voters.max(), return_distance=False)
        return (self.labels_[nearest].cumsum(axis=1)[:, voters - 1] / voters).T


def _check_sizes(sizes: Sequence[Any]) -> None:
    for size in sizes:
        check_number("n_neighbors", size, "[1, inf)", whole=True)
