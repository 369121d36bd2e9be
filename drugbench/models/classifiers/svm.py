"""A two-class support vector machine that shares one kernel matrix between all values of C."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_sample_weight

from drugbench.models.binary import BinaryClassifier
from drugbench.models.parameters import check_choice, check_number
from drugbench.models.solvers.interior_point import LowRank, classify
from drugbench.models.solvers.rbf import radial
from drugbench.models.solvers.smo import TOLERANCE, solve

POWERS_OF_TEN = tuple(float(f"1e{exponent}") for exponent in range(-5, 5))
MANY_SAMPLES = 1000
"""Past this, classes overlap so much in a few genes that pairwise steps crawl on a linear kernel."""


class SupportVectorClassifier(BinaryClassifier):
    """scikit-learn's `SVC` with a "linear" or "rbf" kernel, to within the solver's tolerance."""

    grid_parameters = ("C", "gamma")

    def __init__(
        self, kernel: str = "rbf", C: float = 1.0, gamma: float = 0.01, class_weight: str | None = "balanced"
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters([(self.gamma, self.C)])
        samples, labels = self._training_set(X, y)
        self.mean_ = samples.mean(axis=0)
        samples = samples - self.mean_
        if self._is_tall(samples):
            beta, self.intercept_ = self._solve_tall(samples, labels, self.C)
        else:
            K = self._training_kernel(self._pairwise(samples, samples).astype(np.float32), self.gamma)
            [(beta, self.intercept_)] = self._path(K, labels, [self.C])
        self.support_vectors_, self.dual_coef_ = samples[beta != 0], beta[beta != 0]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        queries = self._queries(X) - self.mean_
        K = self._query_kernel(self._pairwise(queries, self.support_vectors_), self.gamma)
        return K @ self.dual_coef_ + self.intercept_

    def score_grid(
        self, points: Sequence[Mapping[str, Any]], X: np.ndarray, y: np.ndarray, queries: np.ndarray
    ) -> np.ndarray:
        """Decision values at each point, from one kernel for each gamma."""
        asked = [(point.get("gamma", self.gamma), point.get("C", self.C)) for point in points]
        self._check_parameters(asked)
        # Centring changes no decision value, and keeps a linear kernel within the precision of float32.
        X, queries = X - X.mean(axis=0), queries - X.mean(axis=0)
        if self._is_tall(X):
            solutions = (self._solve_tall(X, y, C) for _, C in asked)
            return np.array([queries @ (beta @ X) + intercept for beta, intercept in solutions])
        within, across = self._pairwise(X, X).astype(np.float32), self._pairwise(queries, X)
        scores = {}
        for gamma in {gamma for gamma, _ in asked}:
            costs = sorted({C for other, C in asked if other == gamma})
            K = self._query_kernel(across, gamma)
            path = self._path(self._training_kernel(within, gamma), y, costs)
            for C, (beta, intercept) in zip(costs, path, strict=True):
                scores[gamma, C] = K @ beta + intercept
        return np.array([scores[point] for point in asked])

    def _is_tall(self, X: np.ndarray) -> bool:
        return self.kernel == "linear" and len(X) > max(MANY_SAMPLES, 2 * X.shape[1])

    def _solve_tall(self, X: np.ndarray, labels: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        """Multipliers and intercept without a kernel matrix, in time that is linear in samples."""
        return classify(LowRank(X), 2.0 * labels - 1, C * compute_sample_weight(self.class_weight, labels), TOLERANCE)

    def _path(self, K: np.ndarray, labels: np.ndarray, costs: Sequence[float]) -> Iterator[tuple[np.ndarray, float]]:
        """Multipliers and intercept for each rising C.

        The way leads through every power of ten, each solved from the last: on classes that overlap, a cold start at
        a large C takes many times longer.
        """
        signs = 2.0 * labels - 1
        weights = signs * compute_sample_weight(self.class_weight, labels)
        beta, bounded, last = np.zeros(len(K)), np.ones(len(K), bool), 0.0
        for C in sorted({*costs, *(power for power in POWERS_OF_TEN if power < costs[-1])}):
            if bounded.any():  # Otherwise C holds no multiplier back, and a larger one changes nothing.
                bounds = C * weights
                problem = (K, signs, 0.0, np.minimum(bounds, 0), np.maximum(bounds, 0))
                # Multipliers at their bounds tend to stay there. If hardly any are, the solution has stopped growing.
                beta = beta * (C / last if last and bounded.mean() > 0.02 else 1.0)
                solve(*problem, beta, TOLERANCE)
                # At a tiny C all decision values are tiny. A second pass, from exact residuals, refines the intercept.
                intercept, _ = solve(*problem, beta, TOLERANCE)
                bounded, last = beta == bounds, C
            if C in costs:
                yield beta, intercept

    def _pairwise(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """What the kernel is a function of: inner products, or squared distances."""
        values = A @ B.T
        if self.kernel == "rbf":
            values *= -2
            values += (A**2).sum(axis=1)[:, np.newaxis]
            values += (B**2).sum(axis=1)
            np.maximum(values, 0, out=values)
        return values

    def _training_kernel(self, pairwise: np.ndarray, gamma: float) -> np.ndarray:
        if self.kernel == "linear":
            return pairwise
        K = np.empty_like(pairwise)
        radial(pairwise, float(gamma), K)
        return K

    def _query_kernel(self, pairwise: np.ndarray, gamma: float) -> np.ndarray:
        # exp is many times slower where it underflows.
        return pairwise if self.kernel == "linear" else np.exp(np.maximum(-gamma * pairwise, -500))

    def _check_parameters(self, points: Sequence[tuple[Any, Any]]) -> None:
        check_choice("kernel", self.kernel, ("linear", "rbf"))
        for gamma, C in points:
            check_number("gamma", gamma, "(0, inf)")
            check_number("C", C, "(0, inf)")
