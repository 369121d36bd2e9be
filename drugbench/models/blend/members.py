"""The kernel ridge regressions that blend averages. They differ in which features count, and how much."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from drugbench.models.regressors.scaling import Scaling, scaling_of

SCREENED_COUNTS = (300, 30)
INNER_FOLDS = 5
# Penalties are in units of the kernel's variance. Screened features already fit their training lines by chance, and
# span few dimensions, so theirs has to grow with the lines to hold them back at all.
TABLE_PENALTY = 0.5
SCREENED_PENALTY_PER_LINE = 0.01


class GaussianKernel:
    """exp(-d^2 / mean d^2), for distances d over some columns, each centred and multiplied by its weight."""

    def __init__(self, scaling: Scaling, columns: np.ndarray | slice, weights: np.ndarray) -> None:
        self.columns, self.centre, self.weights = columns, scaling.mean[columns], weights
        self.points = self._place(scaling.X)
        self.norms = np.einsum("ij,ij->i", self.points, self.points)
        self.width = 2 * self.norms.mean() or 1.0

    def among_training(self) -> np.ndarray:
        return self._of(self.points)

    def towards(self, queries: np.ndarray) -> np.ndarray:
        """Queries x training samples."""
        return self._of(self._place(queries))

    def _place(self, samples: np.ndarray) -> np.ndarray:
        points = samples[:, self.columns] - self.centre
        points *= self.weights
        return points

    def _of(self, points: np.ndarray) -> np.ndarray:
        exponents = points @ self.points.T
        exponents *= 2 / self.width
        exponents -= self.norms / self.width
        exponents -= np.einsum("ij,ij->i", points, points)[:, None] / self.width
        return np.exp(exponents, out=exponents)


class Ridge(NamedTuple):
    """Kernel ridge regression of each target, with a free intercept.

    It predicts the departure from the training mean. That mean leans against whichever samples were held out, and
    would make honest out-of-fold predictions look worse than chance.
    """

    dual: np.ndarray
    offset: np.ndarray

    def predict(self, similarities: np.ndarray) -> np.ndarray:
        return similarities @ self.dual - self.offset


def fit_ridge(gram: np.ndarray, targets: np.ndarray, penalty: float) -> Ridge:
    means = gram.mean(axis=0)
    centred = gram - means - (means - means.mean())[:, None]
    # The floor is for samples that are all alike, whose kernel has no variance.
    centred[np.diag_indices_from(centred)] += penalty * max(centred.diagonal().mean(), 1e-3)
    dual = cho_solve(cho_factor(centred.T, overwrite_a=True, check_finite=False), targets - targets.mean(axis=0))
    return Ridge(dual, means @ dual)


@dataclass(frozen=True)
class Member:
    kernel: GaussianKernel
    ridge: Ridge
    out_of_fold: np.ndarray
    """Training samples x targets: what it predicts for each when trained without that sample's inner fold."""

    def predict(self, queries: np.ndarray) -> np.ndarray:
        return self.ridge.predict(self.kernel.towards(queries))


def fit_members(X: np.ndarray, targets: np.ndarray, folds: np.ndarray, views: Sequence[int]) -> list[Member]:
    """The member on all genes, then the screened ones, then one for each further table."""
    scaling, edges = scaling_of(X), np.cumsum([0, X.shape[1] - sum(views), *views])
    splits = [(np.flatnonzero(folds != number), np.flatnonzero(folds == number)) for number in np.unique(folds)]
    genes, *tables = (_whole_table(scaling, slice(*ends), targets, splits) for ends in pairwise(edges))
    return [genes, *(_screened(scaling, count, targets, splits) for count in SCREENED_COUNTS), *tables]


Splits = Sequence[tuple[np.ndarray, np.ndarray]]


def _held_out(gram: np.ndarray, targets: np.ndarray, train: np.ndarray, test: np.ndarray, penalty: float) -> np.ndarray:
    similarities = gram.take(train, axis=1)
    return fit_ridge(similarities[train], targets[train], penalty).predict(similarities[test])


def _whole_table(scaling: Scaling, columns: slice, targets: np.ndarray, splits: Splits) -> Member:
    # Dividing by the root of the standard deviation lets variable genes count for more, without a few taking over.
    kernel = GaussianKernel(scaling, columns, np.sqrt(scaling.factor[columns]))
    gram, out_of_fold = kernel.among_training(), np.empty_like(targets)
    for train, test in splits:
        out_of_fold[test] = _held_out(gram, targets, train, test, TABLE_PENALTY)
    return Member(kernel, fit_ridge(gram, targets, TABLE_PENALTY), out_of_fold)


def _screened(scaling: Scaling, count: int, targets: np.ndarray, splits: Splits) -> Member:
    penalty, out_of_fold = SCREENED_PENALTY_PER_LINE * len(targets), np.empty_like(targets)
    for train, test in splits:
        gram = _screen(scaling, count, targets, train).among_training()
        out_of_fold[test] = _held_out(gram, targets, train, test, penalty)
    kernel = _screen(scaling, count, targets, np.arange(len(targets)))
    return Member(kernel, fit_ridge(kernel.among_training(), targets, penalty), out_of_fold)


def _screen(scaling: Scaling, count: int, targets: np.ndarray, rows: np.ndarray) -> GaussianKernel:
    """The standardised features that covary most with the targets in these rows, weighted by that, squared."""
    contrast = np.zeros(len(targets))
    contrast[rows] = (targets[rows] - targets[rows].mean(axis=0)).mean(axis=1)
    strength = (contrast @ scaling.X * scaling.factor / len(rows)) ** 2
    # Rounded, so that the processor's arithmetic does not decide between mutations that are equally good.
    best = np.sort(np.argsort(-strength.round(12), kind="stable")[:count])
    return GaussianKernel(scaling, best, strength[best] * scaling.factor[best])
