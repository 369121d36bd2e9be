"""Bayesian multitask multiple kernel learning (Costello et al. 2014), as Kim et al. 2016 compare it with NBC."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from drugbench.models.parameters import check_number
from drugbench.models.regressors.variational import GammaPrior, Posterior
from drugbench.models.regressors.view_kernels import view_kernels


class BMTMKLRegressor(RegressorMixin, BaseEstimator):
    """Kernel regression of several drugs at once, which share the weights of the kernels. It predicts the first.

    `alpha` and `beta` are the shape and scale of the gamma prior on every precision. `views` are the widths of further
    feature tables that follow the genes in X. Training ends after `max_iter` iterations, or once one moves no fitted
    value by more than `tol` standard deviations of the response. `slack` is how far the precisions may drift before a
    drug's covariance matrix is inverted anew; 0 inverts it in every iteration, as the original does.
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        beta: float = 1.0,
        views: Sequence[int] = (),
        max_iter: int = 200,
        tol: float = 1e-5,
        slack: float = 0.25,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.views = views
        self.max_iter = max_iter
        self.tol = tol
        self.slack = slack

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """`y` is one drug's response, or a column for each drug, with NaN where a line was not measured."""
        self._check_parameters()
        checks = {"dtype": np.float64}, {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": "allow-nan"}
        self.X_, responses = validate_data(self, X, y, validate_separately=checks)
        check_consistent_length(self.X_, responses)
        if min(self.views, default=1) < 1 or sum(self.views) >= self.n_features_in_:
            raise ValueError(f"views of widths {self.views} do not fit beside genes in {self.n_features_in_} columns.")
        target, *related = responses.reshape(len(responses), -1).T
        if (count := np.count_nonzero(~np.isnan(target))) < 2:
            raise ValueError(f"BMTMKL needs 2 responses to the first drug; got {count} sample(s) with one.")
        # A drug whose response does not vary says nothing about the kernels.
        Y = np.array([target, *(column for column in related if len(np.unique(column[~np.isnan(column)])) > 1)])
        means, deviations = np.nanmean(Y, axis=1, keepdims=True), np.nanstd(Y, axis=1, ddof=1, keepdims=True)
        standardized = (Y - means) / np.where(deviations > 0, deviations, 1)
        kernels, prior = view_kernels(self.X_, self.X_, self.views), GammaPrior(self.alpha, self.beta)
        posterior = Posterior(kernels, standardized, prior, slack=self.slack)
        self.n_iter_ = self._converge(posterior)
        bias, *kernel_weights = posterior.w[posterior.own[0]]
        self.kernel_weights_ = np.array(kernel_weights)
        self.dual_coef_, self.intercept_ = deviations[0] * posterior.a[0], means[0, 0] + deviations[0, 0] * bias
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=np.float64, reset=False)
        return self.kernel_weights_ @ (view_kernels(self.X_, queries, self.views) @ self.dual_coef_) + self.intercept_

    def _converge(self, posterior: Posterior) -> int:
        """Iterate, and return how often."""
        fitted = np.full(len(self.X_), np.inf)
        for iteration in range(1, self.max_iter + 1):
            posterior.update()
            weights = posterior.w[posterior.own[0]]
            previous, fitted = fitted, weights[0] + weights[1:] @ posterior.F[0]
            if abs(fitted - previous).max() < self.tol:
                return iteration
        return self.max_iter

    def _check_parameters(self) -> None:
        check_number("alpha", self.alpha, "(0, inf)")
        check_number("beta", self.beta, "(0, inf)")
        check_number("max_iter", self.max_iter, "[1, inf)", whole=True)
        check_number("tol", self.tol, "[0, inf)")
        check_number("slack", self.slack, "[0, 0.5]")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
