"""A FloWPS learner on its own: what trimming has to beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler
from sklearn.utils.metaestimators import available_if

from drugbench.models.binary import BinaryClassifier
from drugbench.models.flowps.learners import Explained, is_explained, make_learner
from drugbench.models.scoring import midpoint, scores


class UntrimmedClassifier(BinaryClassifier):
    """One fit of a learner, with FloWPS's settings and scaling, on all genes and all training samples.

    Its score is continuous: the AUC of hard labels is only a balanced accuracy, which would flatter FloWPS.
    The parameters are those of `FloWPSClassifier`.
    """

    def __init__(
        self,
        learner: str | BaseEstimator = "bnb",
        *,
        class_weight: str | None = "balanced",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.learner = learner
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.learner_ = make_learner(self.learner, self.class_weight, self.random_state)
        samples, labels = self._training_set(X, y)
        self.scaler_ = StandardScaler().set_output(transform="default").fit(samples)
        self.estimator_ = self.learner_.fit(self.scaler_.transform(samples), labels)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The learner's margin, log-odds, probability or prediction, less its midpoint."""
        queries = self._queries(X)
        scaled = self.scaler_.transform(queries)
        if hasattr(self.estimator_, "predict_joint_log_proba"):
            # Naive Bayes is so sure of itself that its probabilities would round to 1, and tie.
            return np.diff(self.estimator_.predict_joint_log_proba(scaled)).ravel()
        centre = midpoint(self.estimator_) if self.learner_.classifies else self.learner_.midpoint
        return scores(self.estimator_, scaled) - centre

    @available_if(lambda self: is_explained(self.learner))
    def gene_importances(self, X: ArrayLike) -> np.ndarray:
        """The paper's formula (section 3.2). One model serves every query, so it does not depend on X."""
        self._queries(X)
        assert isinstance(self.learner_, Explained)
        return self.learner_.importance(self.estimator_)
