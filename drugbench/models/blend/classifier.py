"""blend: regress on several kernels, weigh the regressions by their out-of-fold predictions, and calibrate."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize, nnls
from scipy.special import expit
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, validate_data

from drugbench.models.binary import BinaryClassifier
from drugbench.models.blend.members import INNER_FOLDS, fit_members
from drugbench.models.blend.targets import targets_of
from drugbench.models.parameters import check_number

NO_CLASS = -1
# Before any evidence: half for all genes and a quarter for each screen, all on the drug's own response.
PRIOR_WEIGHTS = (0.5, 0.25, 0.25)
PRIOR_STRENGTH = 30.0
# In log-odds per standard deviation of the score. Poor out-of-fold predictions flatten the probabilities, but never
# turn the ranking upside down.
LEAST_SLOPE = 0.05


class BlendClassifier(BinaryClassifier):
    """Kernel ridge regressions of the response on all genes and on screened ones, blended into one probability.

    `views` are the widths of further feature tables that follow the genes in X. After `fit`, `weights_` has a row for
    each member (all genes, 300 features, 30 features, each further table) and a column for each target (the drug's
    response, the consensus of all responses). `predict` says `classes_[1]` above the probability `midpoint_`.
    """

    def __init__(self, *, views: Sequence[int] = ()) -> None:
        self.views = views

    def fit(
        self, X: ArrayLike, y: ArrayLike, responses: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from `responses`, or without them from the labels. Beside two classes, a label of -1 means none.

        `responses` rise with sensitivity: the drug's own in column 0, any others beside it, NaN where not measured.
        Samples of one of the `groups`, such as a patient's arrays, stay in one inner fold.
        """
        for width in self.views:
            check_number("each of views", width, "[1, inf)", whole=True)
        samples, labels, measured, group = self._lesson(X, y, responses, groups)
        targets, known, classed = targets_of(measured), ~np.isnan(measured[:, 0]), labels != NO_CLASS
        self.members_ = fit_members(samples, targets, inner_folds(labels, measured[:, 0], group), self.views)
        out_of_fold = np.stack([member.out_of_fold for member in self.members_], axis=1)
        self.weights_ = stack(out_of_fold[known], targets[known, 0])
        self.slope_, self.intercept_ = calibrate(np.tensordot(out_of_fold[classed], self.weights_), labels[classed])
        # For a calibrated probability, this is the threshold with the best balanced accuracy.
        self.midpoint_ = float(labels[classed].mean())
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        queries = self._queries(X)
        predictions = np.stack([member.predict(queries) for member in self.members_], axis=1)
        odds = self.slope_ * np.tensordot(predictions, self.weights_) + self.intercept_
        return expit(np.column_stack([-odds, odds]))

    def _lesson(
        self, X: ArrayLike, y: ArrayLike, responses: ArrayLike | None, groups: ArrayLike | None
    ) -> tuple[np.ndarray, ...]:
        """Set `classes_`, and return the samples with any response, their labels (1, 0 or -1), responses and groups."""
        samples, names = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(names)
        if sum(self.views) >= self.n_features_in_:
            raise ValueError(f"views of widths {self.views} do not fit beside genes in {self.n_features_in_} columns.")
        # With nothing but -1 and 1, those are the two classes, as elsewhere in scikit-learn.
        classless = (names == NO_CLASS) & (responses is not None or len(np.unique(names)) > 2)
        self.classes_ = np.unique(names[~classless])
        if len(self.classes_) != 2:
            raise ValueError(f"Only binary classification is supported. y holds {len(self.classes_)} class(es).")
        labels = np.where(classless, NO_CLASS, names == self.classes_[1])
        if responses is None:
            responses = np.where(classless, np.nan, labels)
        measured = check_array(responses, dtype=np.float64, ensure_2d=False, ensure_all_finite="allow-nan")
        group = np.arange(len(samples)) if groups is None else np.asarray(groups)
        check_consistent_length(samples, measured, group)
        measured = measured.reshape(len(samples), -1)
        if np.isnan(measured[~classless, 0]).any():
            raise ValueError("every sample with a class needs a value in the first column of responses.")
        useful = ~np.isnan(measured).all(axis=1)
        return (samples if useful.all() else samples[useful]), labels[useful], measured[useful], group[useful]


def inner_folds(labels: np.ndarray, response: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Deal whole groups in the order of their first samples' responses, so that folds are alike and need no seed."""
    _, first, member_of = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) < 2:
        raise ValueError("blend needs samples of at least two groups.")
    return np.lexsort((first, response[first], labels[first])).argsort()[member_of] % INNER_FOLDS


def stack(predictions: np.ndarray, response: np.ndarray) -> np.ndarray:
    """The weights w >= 0 that minimise |response - predictions w|^2 + PRIOR_STRENGTH |w - prior|^2."""
    prior = np.zeros(predictions.shape[1:])
    prior[: len(PRIOR_WEIGHTS), 0] = PRIOR_WEIGHTS
    design, pull = predictions.reshape(len(response), -1), np.sqrt(PRIOR_STRENGTH)
    weights, _ = nnls(
        np.vstack([design - design.mean(axis=0), pull * np.eye(prior.size)]),
        np.concatenate([response - response.mean(), pull * prior.ravel()]),
    )
    return weights.reshape(prior.shape) if weights.any() else prior


def calibrate(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The slope and intercept of a logistic curve. A weak penalty keeps it finite when the scores part the classes."""
    centre, spread = scores.mean(), max(scores.std(), 1e-6)
    design = np.column_stack([(scores - centre) / spread, np.ones(len(scores))])

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ point
        loss = (np.logaddexp(0, odds) - labels * odds).sum() + point[0] ** 2 / 2
        return loss, (expit(odds) - labels) @ design + [point[0], 0]

    bounds = [(LEAST_SLOPE, None), (None, None)]
    slope, intercept = minimize(loss_and_gradient, [1.0, 0.0], jac=True, bounds=bounds, tol=1e-12).x
    return slope / spread, intercept - slope * centre / spread
