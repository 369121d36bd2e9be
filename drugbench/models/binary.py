"""What the two-class estimators have in common."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from drugbench.models.scoring import midpoint, scores


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of exactly two classes, of which the second in `classes_` is the sensitive one."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        sensitive = scores(self, X) > midpoint(self)
        return self.classes_[sensitive.astype(int)]

    def _training_set(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Set `classes_`, and return the samples with their labels as 0 and 1."""
        samples, names = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"Only binary classification is supported. y holds {len(self.classes_)} class(es).")
        return samples, labels

    def _queries(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
