"""What FloWPS and its untrimmed twin have in common as scikit-learn classifiers."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class ResponderClassifier(ClassifierMixin, BaseEstimator):
    """Two classes, of which the second in `classes_` is the responders."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Responder where the score is above the learner's midpoint."""
        responds = self.decision_function(X) > 0
        return self.classes_[responds.astype(int)]

    def _training_set(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The checked samples, and their labels as 0.0 and 1.0."""
        samples, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"Only binary classification is supported, but y has {len(self.classes_)} class(es).")
        return samples, labels.astype(np.float64)

    def _queries(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
