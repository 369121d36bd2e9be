"""Gaussian naive Bayes, scored by log-odds."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.naive_bayes import GaussianNB


class NaiveBayes(GaussianNB):
    """scikit-learn's `GaussianNB`. On a hundred genes its probabilities round to 0 or 1, and so cannot rank samples."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log-odds of the second class; with more classes, the joint log-probability of each."""
        joint = self.predict_joint_log_proba(X)
        return joint[:, 1] - joint[:, 0] if joint.shape[1] == 2 else joint
