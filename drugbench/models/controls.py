"""The models that any real predictor has to beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.utils.validation import validate_data

from drugbench.models.definition import Learns, ModelDefinition


class TissueClassifier(ClassifierMixin, BaseEstimator):
    """Scores a sample by how much more often its tissue is sensitive than the whole training set.

    X is one column of tissue codes. One imaginary average line joins each tissue, so that a tissue of one line does
    not outrank a tissue of fifty; an unseen tissue scores zero.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        tissues, labels = validate_data(self, X, y)
        self.classes_, sensitive = np.unique(labels, return_inverse=True)
        codes, tissue = np.unique(tissues[:, 0], return_inverse=True)
        excess = np.bincount(tissue, sensitive - sensitive.mean()) / (np.bincount(tissue) + 1)
        self.excess_ = dict(zip(codes, excess, strict=True))
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return np.array([self.excess_.get(code, 0.0) for code in validate_data(self, X, reset=False)[:, 0]])

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[(self.decision_function(X) > 0).astype(int)]


DEFINITIONS = (
    ModelDefinition(
        name="chance",
        estimator=DummyClassifier(strategy="uniform"),
        learns=Learns.LABELS,
        summary="The same score for every sample",
        paper="control",
        standardize=False,
        reads_tissue=True,
        selects_itself=True,
    ),
    ModelDefinition(
        name="tissue_only",
        estimator=TissueClassifier(),
        learns=Learns.LABELS,
        summary="The share of sensitive lines in the sample's tissue",
        paper="control",
        standardize=False,
        reads_tissue=True,
        selects_itself=True,
    ),
)
NAMES = tuple(definition.name for definition in DEFINITIONS)
