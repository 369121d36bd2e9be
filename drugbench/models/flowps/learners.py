"""The learners of Borisov et al. 2021: their settings (section 2.2) and their importance formulas (section 3.2).

A `Learner` fits a scikit-learn estimator on each window. The paper's eight override that with a compiled kernel, and
their estimator remains as the definition that the kernel is tested against.
"""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import check_random_state

from drugbench.models.flowps.windows import Neighbourhood
from drugbench.models.parameters import InvalidParameterError
from drugbench.models.solvers.local import adaboost, bayes, cubic_svm, forest, linear_svm, mlp, ridge
from drugbench.models.solvers.local.window import standardize

RESPONDER = 100.0
"""The label of a responder. A non-responder's is 0."""

WIDE = 256
"""With more genes than this, scikit-learn's dual solvers beat the kernels that solve for one weight per gene."""


@dataclass(frozen=True)
class Learner(ABC):
    """Predicts a query from each window of its neighbourhood, on the scale of the labels."""

    class_weight: str | None
    seed: int

    title: ClassVar[str]
    midpoint: ClassVar[float] = RESPONDER / 2

    @property
    def classifies(self) -> bool:
        """Whether its prediction is a percentage, which can be turned into a vote."""
        return True

    @property
    def balanced(self) -> bool:
        return self.class_weight == "balanced"

    @abstractmethod
    def estimator(self) -> BaseEstimator:
        """The learner in scikit-learn, unfitted."""

    def fit(self, scaled: np.ndarray, labels: np.ndarray) -> BaseEstimator:
        """The scikit-learn estimator, fitted on scaled samples whose labels are 0 and 1."""
        estimator = self.estimator()
        with warnings.catch_warnings():
            # The paper keeps the default number of iterations, and the perceptron nearly always uses them all.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return estimator.fit(scaled, labels.astype(int) if self.classifies else RESPONDER * labels)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        """The prediction from each window. If it `classifies`, they must all hold both classes."""
        predictions = np.empty(len(sizes))
        for cell, k in enumerate(sizes):
            window, query = standardize(near.values, near.query, k)
            predictions[cell] = self._predict(self.fit(window.T, near.labels[:k]), query[None])[0]
        return predictions

    def _predict(self, fitted: BaseEstimator, queries: np.ndarray) -> np.ndarray:
        if not self.classifies:
            return np.ravel(fitted.predict(queries))
        if hasattr(fitted, "predict_proba"):
            return RESPONDER * fitted.predict_proba(queries)[:, 1]
        if hasattr(fitted, "decision_function"):
            return RESPONDER * expit(fitted.decision_function(queries))
        return RESPONDER * fitted.predict(queries)


class Explained(Learner):
    """A learner for which the paper has a formula of gene importance."""

    @abstractmethod
    def importance(self, fitted: BaseEstimator) -> np.ndarray:
        """The formula, on scikit-learn's estimator."""

    @abstractmethod
    def summed_importance(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        """The formula, summed over the windows."""


@dataclass(frozen=True)
class Custom(Learner):
    """Any scikit-learn classifier or regressor."""

    template: BaseEstimator
    hard: bool

    @property
    def classifies(self) -> bool:
        return is_classifier(self.template)

    def estimator(self) -> BaseEstimator:
        parameters = self.template.get_params()
        unseeded = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
        return clone(self.template).set_params(**dict.fromkeys(unseeded, self.seed))

    def _predict(self, fitted: BaseEstimator, queries: np.ndarray) -> np.ndarray:
        # A classifier's own call need not be its more probable class.
        if self.hard and self.classifies:
            return RESPONDER * fitted.predict(queries)
        return super()._predict(fitted, queries)


class NaiveBayes(Explained):
    title = "Bernoulli naive Bayes"

    def estimator(self) -> BaseEstimator:
        return BernoulliNB(alpha=1.0, binarize=0.0, fit_prior=False)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return RESPONDER * bayes.sweep(near.values, near.labels, near.query, sizes)

    def importance(self, fitted: BaseEstimator) -> np.ndarray:
        return fitted.feature_count_.sum(axis=0)

    def summed_importance(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return np.sum([(standardize(near.values, near.query, k)[0] > 0).sum(axis=1) for k in sizes], axis=0)


class Neighbours(Learner):
    """The window is itself the k nearest neighbours. Without a window they are the nearest five."""

    title = "k nearest neighbours"

    @property
    def classifies(self) -> bool:
        return False

    def estimator(self) -> BaseEstimator:
        return KNeighborsRegressor(5)

    def fit(self, scaled: np.ndarray, labels: np.ndarray) -> BaseEstimator:
        estimator = self.estimator()
        return estimator.set_params(n_neighbors=min(estimator.n_neighbors, len(labels))).fit(scaled, RESPONDER * labels)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return RESPONDER * near.labels.cumsum()[sizes - 1] / sizes


class Ridge(Explained):
    title = "ridge regression"
    midpoint = 0.0  # It has no intercept.

    @property
    def classifies(self) -> bool:
        return False

    def estimator(self) -> BaseEstimator:
        return KernelRidge(alpha=1.0, kernel="linear")

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        if len(near.genes) > WIDE:
            return super().sweep(near, sizes)
        return RESPONDER * ridge.sweep(near.values, near.labels, near.query, sizes)

    def importance(self, fitted: BaseEstimator) -> np.ndarray:
        return np.abs(fitted.X_fit_).sum(axis=0)

    def summed_importance(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return np.sum([np.abs(standardize(near.values, near.query, k)[0]).sum(axis=1) for k in sizes], axis=0)


class LinearSVM(Explained):
    title = "a linear SVM"

    def estimator(self) -> BaseEstimator:
        return LinearSVC(class_weight=self.class_weight, random_state=self.seed)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        if len(near.genes) > WIDE:
            return super().sweep(near, sizes)
        return RESPONDER * linear_svm.sweep(near.values, near.labels, near.query, sizes, self.balanced)[0]

    def importance(self, fitted: BaseEstimator) -> np.ndarray:
        return np.abs(fitted.coef_[0])

    def summed_importance(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        if len(near.genes) > WIDE:
            fits = (self.fit(standardize(near.values, near.query, k)[0].T, near.labels[:k]) for k in sizes)
            return np.sum([self.importance(fitted) for fitted in fits], axis=0)
        return linear_svm.sweep(near.values, near.labels, near.query, sizes, self.balanced)[1]


class CubicSVM(Learner):
    title = "a cubic SVM"

    def estimator(self) -> BaseEstimator:
        return SVC(kernel="poly", degree=3, gamma="scale", class_weight=self.class_weight)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return RESPONDER * cubic_svm.sweep(near.values, near.labels, near.query, sizes, self.balanced)


class RandomForest(Explained):
    title = "a random forest"

    def estimator(self) -> BaseEstimator:
        weights = "balanced_subsample" if self.balanced else None
        return RandomForestClassifier(forest.TREES, criterion="entropy", class_weight=weights, random_state=self.seed)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return RESPONDER * self._grow(near, sizes, whole=False)[0]

    def importance(self, fitted: BaseEstimator) -> np.ndarray:
        return fitted.feature_importances_

    def summed_importance(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return self._grow(near, sizes, whole=True)[1]

    def _grow(self, near: Neighbourhood, sizes: np.ndarray, whole: bool) -> tuple[np.ndarray, np.ndarray]:
        order, seed = near.values.argsort(kind="stable"), self.seed + len(near.genes)
        return forest.sweep(near.values, near.labels, near.query, sizes, order, self.balanced, seed, whole)


class AdaBoost(Learner):
    title = "AdaBoost"

    def estimator(self) -> BaseEstimator:
        return AdaBoostClassifier(n_estimators=adaboost.ROUNDS, random_state=self.seed)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        order = near.values.argsort(kind="stable")
        return RESPONDER * adaboost.sweep(near.values, near.labels, near.query, sizes, order)


class Perceptron(Explained):
    title = "a multi-layer perceptron"

    def estimator(self) -> BaseEstimator:
        return MLPClassifier((mlp.UNITS,), alpha=mlp.PENALTY, random_state=self.seed)

    def sweep(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return RESPONDER * self._train(near, sizes)[0]

    def importance(self, fitted: BaseEstimator) -> np.ndarray:
        return np.abs(fitted.coefs_[0]).sum(axis=1)

    def summed_importance(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        return self._train(near, sizes)[1]

    def _train(self, near: Neighbourhood, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return mlp.sweep(near.values, near.labels, near.query, sizes, self.seed + len(near.genes))


LEARNERS: dict[str, type[Learner]] = {
    "bnb": NaiveBayes,
    "knn": Neighbours,
    "ridge": Ridge,
    "svm_linear": LinearSVM,
    "svm_cubic": CubicSVM,
    "random_forest": RandomForest,
    "adaboost": AdaBoost,
    "mlp": Perceptron,
}


def make_learner(
    learner: str | BaseEstimator, class_weight: str | None, random_state: object, *, hard: bool = False
) -> Learner:
    """The learner that an estimator's parameters describe. Its seed is drawn once, here, and serves every query."""
    if class_weight not in ("balanced", None):
        raise InvalidParameterError(f"class_weight must be 'balanced' or None, not {class_weight!r}.")
    seed = int(check_random_state(random_state).randint(2**31 - 1))
    if isinstance(learner, BaseEstimator):
        return Custom(class_weight, seed, clone(learner), hard)
    if not isinstance(learner, str) or learner not in LEARNERS:
        raise InvalidParameterError(
            f"learner must be a scikit-learn estimator or one of {', '.join(LEARNERS)}, not {learner!r}."
        )
    return LEARNERS[learner](class_weight, seed)


def is_explained(learner: object) -> bool:
    """Whether the paper has an importance formula for this value of the parameter `learner`."""
    return isinstance(learner, str) and issubclass(LEARNERS.get(learner, Learner), Explained)
