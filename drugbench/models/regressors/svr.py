"""Support vector regression with the defaults of the R package e1071."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.svm import SVR
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from drugbench.models.parameters import check_choice, check_number
from drugbench.models.regressors.scaling import cross_gram, gram, scaling_of
from drugbench.models.solvers.interior_point import Dense, LowRank, regress

KERNELS = ("linear", "polynomial", "sigmoid")
# With fewer genes per sample than this, a linear kernel is (nearly) singular, and LIBSVM can take minutes.
NARROW = 1.5


class ScaledSVR(RegressorMixin, BaseEstimator):
    """Epsilon-regression on standardised genes and a standardised response.

    With g = 1 / (genes that vary), the kernels are `linear` u.v, `polynomial` (g u.v)^5 and `sigmoid` tanh(g u.v).
    `epsilon` is in standard deviations of the response.
    """

    def __init__(self, kernel: str = "linear", *, C: float = 1.0, epsilon: float = 0.1, tol: float = 1e-3) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_choice("kernel", self.kernel, KERNELS)
        check_number("C", self.C, "(0, inf)")
        check_number("epsilon", self.epsilon, "[0, inf)")
        check_number("tol", self.tol, "(0, inf)")
        genes, response = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        self.scaling_ = scaling_of(genes)
        response = response.astype(np.float64)
        mean, deviation = response.mean(), response.std(ddof=1) or 1.0
        weights, intercept = self._solve((response - mean) / deviation)
        self.dual_coef_, self.intercept_ = weights * deviation, intercept * deviation + mean
        return self

    def predict(self, X: ArrayLike, *, dtype: type = np.float64) -> np.ndarray:
        """`dtype` is the precision of the kernel; `np.float32` takes half the time."""
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=np.float64, reset=False)
        return self._kernel(cross_gram(self.scaling_, queries, dtype)) @ self.dual_coef_ + self.intercept_

    def _solve(self, y: np.ndarray) -> tuple[np.ndarray, float]:
        """Each sample's weight, and the intercept: by LIBSVM, as in e1071, wherever that is quick."""
        scaling = self.scaling_
        if self.kernel == "linear" and scaling.n_varying < NARROW * len(y):
            tall = 2 * scaling.X.shape[1] < len(y)
            matrix = LowRank(scaling.standardize(scaling.X)) if tall else Dense(gram(scaling))
            return regress(matrix, y, self.C, self.epsilon, self.tol)
        K = self._kernel(gram(scaling))
        machine = SVR(kernel="precomputed", C=self.C, epsilon=self.epsilon, tol=self.tol).fit(K, y)
        weights = np.zeros(len(y))
        weights[machine.support_] = machine.dual_coef_[0]
        return weights, machine.intercept_[0]

    def _kernel(self, products: np.ndarray) -> np.ndarray:
        if self.kernel == "linear":
            return products
        scaled = products / self.scaling_.n_varying
        # Two squarings are many times faster than a general power.
        return np.tanh(scaled) if self.kernel == "sigmoid" else np.square(np.square(scaled)) * scaled

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self.kernel != "linear"  # On the few features of scikit-learn's own checks.
        return tags
