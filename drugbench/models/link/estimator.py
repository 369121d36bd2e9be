"""The supervised link prediction algorithms A1 and A2 of Turki & Wei 2017."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from drugbench.models.link.doubling import doubled
from drugbench.models.link.filtering import filter_links
from drugbench.models.link.leverage import leverage_scores, top_columns
from drugbench.models.parameters import check_choice, check_number
from drugbench.models.regressors.ridge import AutoRidge
from drugbench.models.regressors.svr import ScaledSVR
from drugbench.models.sharing import shared

ALGORITHMS = ("a1", "a2")
LEARNERS = {"ridge": AutoRidge(), "svr_linear": ScaledSVR("linear"), "svr_sigmoid": ScaledSVR("sigmoid")}


class LinkPredictionRegressor(RegressorMixin, BaseEstimator):
    """Double the features, keep about half of the training lines, and regress the response on those.

    Which lines are kept depends on the test cohort, so `fit` only stores the data and `predict` trains. A sample's
    prediction therefore depends on the samples beside it, and `predict` needs at least two.

    Parameters
    ----------
    algorithm : "a1", or "a2", which also keeps only the columns of highest leverage.
    learner : "ridge", "svr_linear" or "svr_sigmoid".
    step : how far a synthetic profile lies towards the nearest neighbour (the paper's lambda).
    additions : how many lines the committee adds to the half that is kept (the paper's k'').
    column_fraction : the share of the doubled columns that A2 keeps.
    """

    sees_cohort = True

    def __init__(
        self,
        algorithm: str = "a1",
        learner: str = "ridge",
        *,
        step: float = 0.3,
        additions: int = 5,
        column_fraction: float = 0.5,
    ) -> None:
        self.algorithm = algorithm
        self.learner = learner
        self.step = step
        self.additions = additions
        self.column_fraction = column_fraction

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters()
        self.X_, self.y_ = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=3)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        lines, y, cohort = self._links(X)
        if self.algorithm == "a2":
            lines, cohort = _influential_columns(lines, cohort, self.column_fraction)
        with config_context(assume_finite=True):
            return clone(LEARNERS[self.learner]).fit(lines, y).predict(cohort)

    def training_size(self, X: ArrayLike) -> int:
        """How many lines link filtering keeps for the cohort X."""
        return len(self._links(X).y)

    def _links(self, X: ArrayLike) -> "Links":
        check_is_fitted(self)
        cohort = validate_data(self, X, dtype=np.float64, reset=False)
        if len(cohort) < 2:
            raise ValueError(
                "Link prediction needs at least 2 test samples, since it links each to its nearest neighbour among "
                "them; got 1 sample. Score the cohort together, or use ridge or an SVR for a single sample."
            )
        # Validation makes a new array of y for each model, so it is shared by value.
        return _filtered_links(self.X_, tuple(self.y_.tolist()), cohort, self.step, self.additions)

    def _check_parameters(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        check_choice("learner", self.learner, LEARNERS)
        check_number("step", self.step, "[0, 1]")
        check_number("additions", self.additions, "[0, inf)", whole=True)
        check_number("column_fraction", self.column_fraction, "(0, 1]")


class Links(NamedTuple):
    """The kept lines with their responses, and the cohort, in doubled features."""

    lines: np.ndarray
    y: np.ndarray
    cohort: np.ndarray


@shared
def _filtered_links(
    X: np.ndarray, response: tuple[float, ...], queries: np.ndarray, step: float, additions: int
) -> Links:
    with config_context(assume_finite=True):
        lines, y, cohort = doubled(X, step), np.array(response, dtype=np.float64), doubled(queries, step)
        kept = filter_links(lines, y, cohort, additions)
    return Links(lines[kept], y[kept], cohort)


@shared
def _influential_columns(lines: np.ndarray, cohort: np.ndarray, fraction: float) -> tuple[np.ndarray, np.ndarray]:
    columns = top_columns(leverage_scores(lines), max(1, round(fraction * lines.shape[1])))
    return lines.take(columns, axis=1), cohort.take(columns, axis=1)
