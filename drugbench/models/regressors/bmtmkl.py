"""Bayesian multitask multiple kernel learning (Costello et al. 2014), as Kim et al. 2016 compare it with NBC."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from drugbench.models.regressors.variational import Drug, GammaPrior, Posterior
from drugbench.models.regressors.view_kernels import view_kernels


class BMTMKLRegressor(RegressorMixin, BaseEstimator):
    """Kernel regression of several drugs at once, which share the weights of the kernels. It predicts the first.

    `alpha` and `beta` are the shape and scale of the gamma prior on every precision. `views` are the widths of further
    feature tables that follow the genes in X. Training ends after `max_iter` iterations, or once one moves no fitted
    value by more than `tol` standard deviations of the response.
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        beta: float = 1.0,
        views: Sequence[int] = (),
        max_iter: int = 200,
        tol: float = 1e-4,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.views = views
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """`y` is one drug's response, or a column for each drug, with NaN where a line was not measured."""
        checks = {"dtype": np.float64}, {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": "allow-nan"}
        self.X_, responses = validate_data(self, X, y, validate_separately=checks)
        check_consistent_length(self.X_, responses)
        self._check_parameters()
        target, *related = responses.reshape(len(responses), -1).T
        self.lines_ = np.flatnonzero(~np.isnan(target))
        if len(self.lines_) < 2:
            raise ValueError(f"BMTMKL needs 2 responses to the first drug; got {len(self.lines_)} sample(s) with one.")
        self.mean_, self.deviation_ = np.nanmean(target), np.nanstd(target, ddof=1)
        # A drug whose response does not vary says nothing about the kernels.
        informative = [column for column in related if len(np.unique(column[~np.isnan(column)])) > 1]
        kernels, prior = view_kernels(self.X_, self.X_, self.views), GammaPrior(self.alpha, self.beta)
        self.posterior_ = Posterior([_start(kernels, column, prior) for column in (target, *informative)], prior)
        self.n_iter_ = self._converge(kernels[:, :, self.lines_])
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=np.float64, reset=False)
        mean, _ = self.posterior_.predict(0, view_kernels(self.X_, queries, self.views)[:, :, self.lines_])
        return self.mean_ + self.deviation_ * mean

    def _converge(self, kernels: np.ndarray) -> int:
        fitted = np.full(kernels.shape[1], np.inf)
        for iteration in range(1, self.max_iter + 1):
            self.posterior_.update()
            previous, fitted = fitted, self.posterior_.predict(0, kernels)[0]
            if abs(fitted - previous).max() < self.tol:
                return iteration
        return self.max_iter

    def _check_parameters(self) -> None:
        if not (self.alpha > 0 and self.beta > 0 and self.max_iter >= 1):
            raise ValueError("alpha, beta and max_iter must be above 0.")
        if min(self.views, default=1) < 1 or sum(self.views) >= self.n_features_in_:
            raise ValueError(f"views of widths {self.views} do not fit beside genes in {self.n_features_in_} columns.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _start(kernels: np.ndarray, response: np.ndarray, prior: GammaPrior) -> Drug:
    """One drug on its measured lines, standardised. The means start at 0, so nothing is random."""
    lines = np.flatnonzero(~np.isnan(response))
    y = response[lines] - response[lines].mean()
    own = kernels.take(lines, axis=1).take(lines, axis=2)
    return Drug(own, y / (y.std(ddof=1) or 1.0), prior, a=np.zeros(len(y)), G=np.zeros(own.shape[:2]))
