"""Gradient boosting."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.utils.class_weight import compute_sample_weight


class BalancedBoosting(GradientBoostingClassifier):
    """scikit-learn's gradient boosting, with the classes weighted evenly."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        # A fit on nothing, by which a config's parameters are checked, has to reach scikit-learn's own checks.
        return super().fit(X, y, sample_weight=None if y is None else compute_sample_weight("balanced", y))
