"""Logistic regression with an elastic-net penalty."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import expit

from drugbench.models.binary import BinaryClassifier
from drugbench.models.parameters import check_number


class ElasticNetLogistic(BinaryClassifier):
    """Minimises the class-balanced mean log loss + alpha (l1_ratio |w|_1 + (1 - l1_ratio) |w|^2 / 2), as glmnet does.

    Writing w as the difference of two non-negative vectors makes that smooth, and L-BFGS-B then needs a small part of
    the time of SAGA, scikit-learn's only solver for this penalty.
    """

    def __init__(self, *, alpha: float = 0.1, l1_ratio: float = 0.5) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_number("alpha", self.alpha, "(0, inf)")
        check_number("l1_ratio", self.l1_ratio, "[0, 1]")
        samples, labels = self._training_set(X, y)
        weights = 0.5 / np.bincount(labels)[labels]
        lasso, ridge, width = self.alpha * self.l1_ratio, self.alpha * (1 - self.l1_ratio), samples.shape[1]

        def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
            coef = point[:width] - point[width:-1]
            odds = samples @ coef + point[-1]
            loss = (
                weights @ (np.logaddexp(0, odds) - labels * odds) + lasso * point[:-1].sum() + ridge * coef @ coef / 2
            )
            errors = weights * (expit(odds) - labels)
            slope = errors @ samples + ridge * coef
            return loss, np.concatenate([lasso + slope, lasso - slope, [errors.sum()]])

        bounds = [(0, None)] * (2 * width) + [(None, None)]
        best = fmin_l_bfgs_b(loss_and_gradient, np.zeros(len(bounds)), bounds=bounds)[0]
        self.coef_, self.intercept_ = best[:width] - best[width:-1], best[-1]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._queries(X) @ self.coef_ + self.intercept_
