"""One way to ask any estimator for scores that rise with sensitivity."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone, is_classifier


def scores(estimator: BaseEstimator, X: ArrayLike) -> np.ndarray:
    """A regressor's prediction; a classifier's decision value, or else its probability of `sensitive`."""
    if not is_classifier(estimator):
        return np.ravel(estimator.predict(X))
    if hasattr(estimator, "decision_function"):
        return np.ravel(estimator.decision_function(X))
    return estimator.predict_proba(X)[:, 1]


def midpoint(classifier: BaseEstimator) -> float:
    """The score above which a classifier says `sensitive`."""
    return getattr(classifier, "midpoint_", 0.0 if hasattr(classifier, "decision_function") else 0.5)


def grid_scores(
    estimator: BaseEstimator,
    points: Sequence[Mapping[str, Any]],
    X: np.ndarray,
    y: np.ndarray,
    queries: np.ndarray,
    **fit_params: Any,
) -> np.ndarray:
    """Train at each grid point and score the queries: one row per point.

    An estimator that can share work between points lists the parameters that it can vary in `grid_parameters`, and
    gives the same rows from `score_grid(points, X, y, queries)`.
    """
    varied = {name for point in points for name in point}
    if hasattr(estimator, "score_grid") and varied <= set(estimator.grid_parameters):
        return estimator.score_grid(points, X, y, queries)
    fitted = (clone(estimator).set_params(**point).fit(X, y, **fit_params) for point in points)
    return np.array([scores(one, queries) for one in fitted])
