"""The elastic net, solved by Newton's method on its dual.

Coordinate descent needs thousands of sweeps when the penalty is weak and genes outnumber samples. With any ridge
penalty at all, the dual is smooth and piecewise quadratic, so a few Newton steps give the exact solution.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Lasso
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from drugbench.models.parameters import check_number

MAX_STEPS = 500


class ElasticNetRegressor(RegressorMixin, BaseEstimator):
    """Minimise |y - Xw - b|^2 / 2n + alpha l1_ratio |w|_1 + alpha (1 - l1_ratio) |w|^2 / 2, as scikit-learn does."""

    grid_parameters = ("alpha", "l1_ratio")

    def __init__(self, alpha: float = 0.1, *, l1_ratio: float = 0.5) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        _check_penalty(self.alpha, self.l1_ratio)
        path = _Path(*validate_data(self, X, y, dtype=np.float64, y_numeric=True))
        self.coef_, self.intercept_ = path.solve(self.alpha, self.l1_ratio)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_

    def score_grid(
        self, points: Sequence[Mapping[str, Any]], X: np.ndarray, y: np.ndarray, queries: np.ndarray
    ) -> np.ndarray:
        """Predict the queries at each point, each solution starting from the one with the next stronger L1 penalty."""
        path = _Path(*check_X_y(X, y, dtype=np.float64, y_numeric=True))
        settings = [(point.get("alpha", self.alpha), point.get("l1_ratio", self.l1_ratio)) for point in points]
        for pair in settings:
            _check_penalty(*pair)
        models = {pair: path.solve(*pair) for pair in sorted(set(settings), key=lambda p: (-p[0] * p[1], p))}
        return np.array([queries @ models[pair][0] + models[pair][1] for pair in settings])


def _check_penalty(alpha: float, l1_ratio: float) -> None:
    check_number("alpha", alpha, "(0, inf)")
    check_number("l1_ratio", l1_ratio, "[0, 1]")


class _Path:
    """One centred training set, and the last solution found on it.

    The dual variable r is the residual over n. It minimises n |r|^2 / 2 - y.r + |soft(X'r, l1)|^2 / (2 l2), and the
    weights are soft(X'r, l1) / l2.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.x_mean, self.y_mean = X.mean(axis=0), y.mean(dtype=np.float64)
        self.genes = np.ascontiguousarray((X - self.x_mean).T)
        self.y = y - self.y_mean
        self.residual = np.zeros(len(y))

    def solve(self, alpha: float, l1_ratio: float) -> tuple[np.ndarray, float]:
        """The weights and the intercept."""
        l1, l2 = alpha * l1_ratio, alpha * (1 - l1_ratio)
        if l1_ratio == 1:  # Without a ridge penalty the dual is not smooth.
            weights = Lasso(alpha, fit_intercept=False, tol=1e-6, max_iter=10_000).fit(self.genes.T, self.y).coef_
        elif l1_ratio == 0:
            values, vectors, projections = self._spectrum
            weights = vectors @ (projections / (values + len(self.y) * l2))
        else:
            weights = self._newton(l1, l2)
        return weights, self.y_mean - self.x_mean @ weights

    @cached_property
    def _gram(self) -> np.ndarray:
        return self.genes @ self.genes.T

    @cached_property
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Eigenvalues, directions in gene space, and the response along them: every pure ridge fit follows."""
        if len(self.genes) <= len(self.y):
            values, vectors = np.linalg.eigh(self._gram)
            return values, vectors, self.genes @ self.y @ vectors
        values, vectors = np.linalg.eigh(self.genes.T @ self.genes)
        return values, self.genes @ vectors, self.y @ vectors

    def _newton(self, l1: float, l2: float) -> np.ndarray:
        pull = self.genes @ self.residual
        for _ in range(MAX_STEPS):
            signs = np.sign(_soft(pull, l1))
            step = self._residual_given(signs, l1, l2) - self.residual
            change = self.genes @ step
            solved = np.array_equal(np.sign(_soft(pull + change, l1)), signs)
            length = 1.0 if solved else self._step_length(step, pull, change, l1, l2)
            self.residual, pull = self.residual + length * step, pull + length * change
            if solved or not length:
                return _soft(pull, l1) / l2
        raise ValueError("The elastic net did not converge. Raise alpha or lower l1_ratio.")

    def _residual_given(self, signs: np.ndarray, l1: float, l2: float) -> np.ndarray:
        """The solution, if the weights had these signs: a ridge regression on the genes whose sign is not 0."""
        n, chosen = len(self.y), np.flatnonzero(signs)
        active, signs = self.genes[chosen], signs[chosen]
        if len(active) > n:
            return _solve_ridge(active.T @ active, n * l2, l2 * self.y + l1 * signs @ active)
        # Once many of the genes are active, a few steps cost more than all genes' products do.
        products = self._gram[chosen].take(chosen, axis=1) if 5 * len(chosen) > len(self.genes) else active @ active.T
        return (self.y - _solve_ridge(products, n * l2, active @ self.y - n * l1 * signs) @ active) / n

    def _step_length(self, step: np.ndarray, pull: np.ndarray, change: np.ndarray, l1: float, l2: float) -> float:
        """Halve the step until it lowers the dual; 0 if only rounding error is left."""

        def dual(length: float) -> float:
            r, excess = self.residual + length * step, _soft(pull + length * change, l1)
            return len(r) * (r @ r) / 2 - self.y @ r + excess @ excess / (2 * l2)

        now = dual(0)
        return next((length for length in 0.5 ** np.arange(40) if dual(length) < now), 0.0)


def _soft(values: np.ndarray, threshold: float) -> np.ndarray:
    return values - np.minimum(np.maximum(values, -threshold), threshold)


def _solve_ridge(products: np.ndarray, penalty: float, right: np.ndarray) -> np.ndarray:
    if not len(right):
        return right
    products.flat[:: len(right) + 1] += penalty
    return cho_solve(cho_factor(products.T, overwrite_a=True, check_finite=False), right, check_finite=False)
