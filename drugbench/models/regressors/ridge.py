"""Ridge regression that chooses its own penalty (Cule & De Iorio 2013), as `linearRidge` of the R package ridge."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from drugbench.models.regressors.scaling import Scaling, gram, scaling_of

EXPLAINED = 0.9


class AutoRidge(RegressorMixin, BaseEstimator):
    """Ridge regression on genes scaled to unit length, with a penalty estimated from the principal components.

    After `fit`, `coef_` and `intercept_` are on the scale of the input, and `penalty_` is the one that R reports.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        genes, response = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        scaling = scaling_of(genes)
        mean = response.mean(dtype=np.float64)
        solve = _solve_by_samples if len(genes) <= genes.shape[1] else _solve_by_genes
        slopes, self.penalty_ = solve(scaling, response - mean)
        self.coef_ = slopes * scaling.factor
        self.intercept_ = mean - scaling.mean @ self.coef_
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_


def penalty_path(eigenvalues: np.ndarray, projections: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The penalty that the first r components suggest, and its variance degrees of freedom, for r = 1, 2, ...

    `projections` are those of the centred `y` on the components. The path ends where 90% of the variance is reached.
    """
    count = np.searchsorted(np.cumsum(eigenvalues), EXPLAINED * eigenvalues.sum()) + 1
    r, explained = np.arange(1, count + 1), projections[:count] ** 2
    noise = np.maximum(y @ y - np.cumsum(explained), 0) / (len(y) - r)
    with np.errstate(divide="ignore", invalid="ignore"):
        penalties = r * noise / np.cumsum(explained / eigenvalues[:count])
    return penalties, ((eigenvalues / (eigenvalues + penalties[:, None])) ** 2).sum(axis=1)


def automatic_penalty(eigenvalues: np.ndarray, projections: np.ndarray, y: np.ndarray) -> float:
    """The penalty whose degrees of freedom come nearest to the number of components behind it."""
    if not projections.any():  # A constant response, or constant genes: the model is the mean.
        return np.inf
    penalties, freedom = penalty_path(eigenvalues, projections, y)
    mismatch = np.where(np.isfinite(penalties), abs(freedom - np.arange(1, len(freedom) + 1)), np.inf)
    return float(np.nan_to_num(penalties[mismatch.argmin()], nan=np.inf, posinf=np.inf))


def _components(products: np.ndarray, n_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Non-zero eigenvalues, largest first and for genes of unit length, and their eigenvectors."""
    values, vectors = np.linalg.eigh(products)
    rank = min(np.count_nonzero(values > 1e-12 * values[-1]), n_samples - 1)
    return values[::-1][:rank] / (n_samples - 1), np.ascontiguousarray(vectors[:, ::-1][:, :rank])


def _solve_by_samples(scaling: Scaling, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Slopes of the standardised genes, and the penalty, from the samples x samples matrix."""
    eigenvalues, vectors = _components(gram(scaling), len(y))
    projections = y @ vectors
    penalty = automatic_penalty(eigenvalues, projections, y)
    weights = vectors @ (projections / (eigenvalues + penalty)) / (len(y) - 1)
    return (weights @ scaling.X - weights.sum() * scaling.mean) * scaling.factor, penalty


def _solve_by_genes(scaling: Scaling, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The same from the genes x genes matrix, when that is the smaller."""
    Z = scaling.standardize(scaling.X)
    eigenvalues, vectors = _components(Z.T @ Z, len(y))
    covariances = y @ Z @ vectors / (len(y) - 1)
    penalty = automatic_penalty(eigenvalues, covariances * np.sqrt((len(y) - 1) / eigenvalues), y)
    return vectors @ (covariances / (eigenvalues + penalty)), penalty
