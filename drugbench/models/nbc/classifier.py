"""The network-based classifier, as a scikit-learn estimator."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from drugbench.models.nbc.network import Network
from drugbench.models.nbc.ridge import RidgePredictors
from drugbench.models.nbc.svr import SVRPredictors
from drugbench.models.parameters import check_choice, check_number

Predictors = RidgePredictors | SVRPredictors
REGRESSORS: dict[str, type[Predictors]] = {"svr": SVRPredictors, "ridge": RidgePredictors}
GENES_PER_BLOCK = 128
"""Genes are fitted in blocks, so that a grid of thresholds on thousands of genes stays small in memory."""
MAX_GENES = 8000
"""Each class keeps up to two matrices of genes x genes, which at this size come to 2 GB in all."""


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """Give a sample the class whose co-expression network predicts its genes best (Kim et al. 2016).

    Parameters
    ----------
    regressor : "svr" or "ridge"
        How a gene is predicted from its neighbours. A gene without any is predicted by its class mean.
    threshold : float from 0 to 1
        Two genes are neighbours in a class when their absolute Pearson correlation in it is above this.
    """

    grid_parameters = ("threshold",)
    max_genes = MAX_GENES

    def __init__(self, regressor: str = "svr", threshold: float = 0.7) -> None:
        self.regressor = regressor
        self.threshold = threshold

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn one network per class, and a predictor for each of its genes (steps 2 and 3)."""
        self._check_parameters([self.threshold])
        genes, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        self.mean_, self.scale_ = _pooled_scaling(genes)
        self.networks_ = _networks((genes - self.mean_) / self.scale_, labels)
        self.predictors_ = [list(self._fit_predictors(network, [self.threshold])) for network in self.networks_]
        return self

    def gene_errors(self, X: ArrayLike) -> np.ndarray:
        """(classes, samples, genes): the squared error of each standardised gene, as each class predicts it."""
        check_is_fitted(self)
        queries = (validate_data(self, X, dtype=np.float64, order="C", reset=False) - self.mean_) / self.scale_
        return np.array(
            [
                np.vstack([_squared_errors(block, network, queries)[:, 0] for block in blocks]).T
                for network, blocks in zip(self.networks_, self.predictors_, strict=True)
            ]
        )

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """MSE(first class) - MSE(second class); with more classes, minus the MSE of each."""
        errors = self.gene_errors(X).mean(axis=2)
        return errors[0] - errors[1] if len(errors) == 2 else -errors.T

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of the smallest mean squared error; the first, in a tie."""
        best = self.gene_errors(X).mean(axis=2).argmin(axis=0)
        return self.classes_[best]

    def edges(self) -> list[np.ndarray]:
        """For each class, a float array with one row (gene i, gene j, correlation) per edge, where i < j."""
        check_is_fitted(self)
        return [network.edges(self.threshold) for network in self.networks_]

    def score_grid(
        self, points: Sequence[Mapping[str, Any]], X: np.ndarray, y: np.ndarray, queries: np.ndarray
    ) -> np.ndarray:
        """The decision values of two classes at each threshold. Neighbourhoods only grow as it falls."""
        asked = [point.get("threshold", self.threshold) for point in points]
        self._check_parameters(asked)
        thresholds = sorted(set(asked), reverse=True)
        mean, scale = _pooled_scaling(X)
        queries = (queries - mean) / scale
        resistant, sensitive = (
            sum(_squared_errors(block, network, queries).sum(0) for block in self._fit_predictors(network, thresholds))
            for network in _networks((X - mean) / scale, y)
        )
        return np.subtract(resistant, sensitive)[[thresholds.index(threshold) for threshold in asked]] / X.shape[1]

    def _fit_predictors(self, network: Network, thresholds: Sequence[float]) -> Iterator[Predictors]:
        genes = np.arange(len(network.means))
        for start in genes[::GENES_PER_BLOCK]:
            neighbourhoods = network.neighbourhoods(genes[start : start + GENES_PER_BLOCK], thresholds)
            yield REGRESSORS[self.regressor](network, neighbourhoods)

    def _check_parameters(self, thresholds: Sequence[Any]) -> None:
        check_choice("regressor", self.regressor, REGRESSORS)
        for threshold in thresholds:
            check_number("threshold", threshold, "[0, 1]")


def _pooled_scaling(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Scale on all classes together: per class would erase the difference in means.
    return X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)


def _networks(X: np.ndarray, y: np.ndarray) -> list[Network]:
    if X.shape[1] > MAX_GENES:
        raise ValueError(
            f"NetworkClassifier relates every pair of genes, and takes at most {MAX_GENES:,}, not {X.shape[1]:,}. "
            "Select genes first."
        )
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError("NetworkClassifier needs samples of two or more classes, but y holds one class.")
    return [Network(X[y == label]) for label in classes]


def _squared_errors(predictors: Predictors, network: Network, queries: np.ndarray) -> np.ndarray:
    """(genes, thresholds, queries), for one block of genes."""
    centred = np.ascontiguousarray((queries - network.means).T)
    return (predictors.predict(centred) - centred[predictors.genes, np.newaxis]) ** 2
