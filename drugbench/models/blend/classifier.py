"""Kernel ridge regression on all genes, calibrated on out-of-fold predictions."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.utils.validation import check_is_fitted, validate_data

from drugbench.models.classifiers.binary import BinaryClassifier
from drugbench.models.regressors.view_kernels import view_kernels


class BlendClassifier(BinaryClassifier):
    """`views` are the widths of further feature tables that follow the genes in X."""

    def __init__(self, *, views: Sequence[int] = ()) -> None:
        self.views = views

    def fit(self, X: ArrayLike, y: ArrayLike, responses: ArrayLike | None = None) -> Self:
        samples, labels = validate_data(self, X, y, dtype=np.float64)
        own = labels.astype(float) if responses is None else np.asarray(responses)[:, 0]
        known = ~np.isnan(own)
        self.X_, labels, own = samples[known], labels[known], own[known] - own[known].mean()
        kernel = view_kernels(self.X_, self.X_, self.views).mean(axis=0)
        self.ridge_ = KernelRidge(alpha=0.3, kernel="precomputed").fit(kernel, own)
        unseen = cross_val_predict(self.ridge_, kernel, own) / self.ridge_.predict(kernel).std()
        self.spread_ = self.ridge_.predict(kernel).std()
        self.link_ = LogisticRegression().fit(unseen[labels >= 0, None], labels[labels >= 0])
        self.classes_, self.midpoint_ = self.link_.classes_, float(labels[labels >= 0].mean())
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        kernel = view_kernels(self.X_, validate_data(self, X, dtype=np.float64, reset=False), self.views).mean(axis=0)
        return self.link_.predict_proba(self.ridge_.predict(kernel)[:, None] / self.spread_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        sensitive = self.predict_proba(X)[:, 1] > self.midpoint_
        return self.classes_[sensitive.astype(int)]
