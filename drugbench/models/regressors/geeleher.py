"""Geeleher et al. 2014: `calcPhenotype` of pRRophetic and oncoPredict, from the variance filter on."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from drugbench.models.parameters import check_number
from drugbench.models.regressors.ridge import AutoRidge

# A power nearer to zero than this is replaced by its limit, the logarithm.
LOGARITHM = 1e-6


class GeeleherRegressor(RegressorMixin, BaseEstimator):
    """Drop the least variable genes, make the response normal by a power, and fit ridge with an automatic penalty.

    `drop_fraction` is the share of genes to drop. With `joint_variance` their variances are taken over training and
    test samples together, as in the original; training then waits for `predict`, and scores depend on the cohort.
    """

    def __init__(
        self, *, drop_fraction: float = 0.2, power_transform: bool = True, joint_variance: bool = False
    ) -> None:
        self.drop_fraction = drop_fraction
        self.power_transform = power_transform
        self.joint_variance = joint_variance

    @property
    def sees_cohort(self) -> bool:
        return self.joint_variance

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_number("drop_fraction", self.drop_fraction, "[0, 1)")
        genes, response = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        response = response.astype(np.float64)
        self.power_ = Power.normalizing(response) if self.power_transform and np.ptp(response) else None
        target = self.power_.apply(response) if self.power_ else response
        if self.joint_variance:
            self.training_ = genes, target
        else:
            self.genes_, self.ridge_ = self._train(genes, target, variances_of=genes)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=np.float64, reset=False)
        if self.joint_variance:
            genes, target = self.training_
            kept, ridge = self._train(genes, target, variances_of=np.vstack([genes, queries]))
        else:
            kept, ridge = self.genes_, self.ridge_
        predictions = ridge.predict(queries[:, kept])
        return self.power_.invert(predictions) if self.power_ else predictions

    def _train(self, X: np.ndarray, target: np.ndarray, *, variances_of: np.ndarray) -> tuple[np.ndarray, AutoRidge]:
        kept = variable_genes(variances_of, self.drop_fraction)
        return kept, AutoRidge().fit(X.take(kept, axis=1), target)


def variable_genes(X: np.ndarray, drop_fraction: float) -> np.ndarray:
    """Indices of the genes that pass the variance filter. Genes level with the last one to pass are kept too."""
    deviations = X.std(axis=0)
    # On z-scores, even on some of the lines that were scored together, variances differ by chance alone.
    if np.median(abs(X.mean(axis=0))) < 0.5 and 0.75 < np.median(deviations) < 1.25:
        return np.arange(X.shape[1])
    count = max(1, int(X.shape[1] * (1 - drop_fraction)))
    return np.flatnonzero(deviations >= np.sort(deviations)[-count] * (1 - 1e-9))


def box_cox_power(y: np.ndarray) -> float:
    """The power in [-3, 3] under which the positive values `y` are most likely to be normal."""
    logs = np.log(y) - np.log(y).mean()  # Dividing by the geometric mean makes the Jacobian 1.

    def spread(power: float) -> float:
        return np.log(np.var(logs if abs(power) <= LOGARITHM else np.expm1(power * logs) / power))

    # The tolerance is that of R's `optimize`.
    return float(minimize_scalar(spread, bounds=(-3, 3), method="bounded", options={"xatol": 2.0**-13}).x)


@dataclass(frozen=True)
class Power:
    """The transform (y + offset)^exponent."""

    offset: float
    exponent: float
    floor: float
    """The least transformed value that is mapped back: at zero and below there is no inverse."""

    @classmethod
    def normalizing(cls, y: np.ndarray) -> Self:
        offset = 1 - y.min() if y.min() <= 0 else 0.0
        exponent = box_cox_power(y + offset)
        furthest = (y.min() + offset) / 10 if exponent > 0 else (y.max() + offset) * 2
        return cls(offset, exponent, furthest**exponent)

    def apply(self, y: np.ndarray) -> np.ndarray:
        return np.log(y + self.offset) if abs(self.exponent) <= LOGARITHM else (y + self.offset) ** self.exponent

    def invert(self, values: np.ndarray) -> np.ndarray:
        if abs(self.exponent) <= LOGARITHM:
            return np.exp(values) - self.offset
        if (values < self.floor).any():
            warnings.warn("Predictions far outside the range of the training responses were clipped.", stacklevel=3)
        return np.maximum(values, self.floor) ** (1 / self.exponent) - self.offset
