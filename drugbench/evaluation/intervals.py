"""95% intervals: for a mean over cross-validation folds, and for figures on a test cohort."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri, stdtrit

from drugbench.evaluation.metrics import share_below
from drugbench.labels.classes import RESISTANT, SENSITIVE

Z = float(ndtri(0.975))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def corrected_error(values: np.ndarray, folds: int) -> float:
    """The standard error of a mean over repeated k-fold CV, whose training sets overlap (Nadeau & Bengio 2003).

    Use it with `folds - 1` degrees of freedom: repeats reshuffle the same samples, and add none.
    """
    return float(np.sqrt(values.var(ddof=1) * (1 / len(values) + 1 / (folds - 1)))) if folds > 1 else np.nan


def fold_interval(
    values: np.ndarray, folds: int, limits: tuple[float, float] = (-np.inf, np.inf), centre: float | None = None
) -> Estimate:
    """The mean of per-fold values, or another `centre`, with the corrected interval."""
    centre = float(values.mean()) if centre is None else centre
    reach = stdtrit(folds - 1, 0.975) * corrected_error(values, folds)
    return Estimate(centre, *np.clip([centre - reach, centre + reach], *limits))


def placements(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sensitive and each resistant sample's own AUC against the other class (DeLong et al. 1988).

    With several rows of scores, their mean, which belongs to the mean AUC.
    """
    rows = [(row[labels == SENSITIVE], row[labels == RESISTANT]) for row in np.atleast_2d(scores)]
    return (
        np.mean([share_below(sensitive, resistant) for sensitive, resistant in rows], axis=0),
        np.mean([1 - share_below(resistant, sensitive) for sensitive, resistant in rows], axis=0),
    )


def delong_error(sensitive: np.ndarray, resistant: np.ndarray) -> float:
    """The standard error of an AUC from its placements, or of a difference in AUC from their differences."""
    if min(len(sensitive), len(resistant)) < 2:
        return np.nan
    return float(np.sqrt(sensitive.var(ddof=1) / len(sensitive) + resistant.var(ddof=1) / len(resistant)))


def auc_interval(labels: np.ndarray, scores: np.ndarray) -> Estimate:
    """DeLong's interval, taken on the logit scale so that it holds in small cohorts."""
    if not ((labels == SENSITIVE).any() and (labels == RESISTANT).any()):
        return UNKNOWN
    sensitive, resistant = placements(labels, scores)
    area = float(sensitive.mean())
    if area in (0, 1):
        # Perfect separation has no spread to measure. This is the exact bound for the disjoint pairs of the cohort.
        bound = 0.025 ** (1 / min(len(sensitive), len(resistant)))
        return Estimate(area, bound, 1.0) if area else Estimate(area, 0.0, 1 - bound)
    reach = Z * delong_error(sensitive, resistant) / (area * (1 - area))
    return Estimate(area, *expit([logit(area) - reach, logit(area) + reach]))


def rate_interval(hits: np.ndarray, trials: np.ndarray) -> Estimate:
    """The mean of independent rates, such as sensitivity and specificity, with Agresti and Caffo's interval."""
    padding = 2 / len(hits)
    adjusted = (hits + padding) / (trials + 2 * padding)
    reach = Z * np.sqrt((adjusted * (1 - adjusted) / (trials + 2 * padding)).sum()) / len(hits)
    return Estimate(float((hits / trials).mean()), *np.clip([adjusted.mean() - reach, adjusted.mean() + reach], 0, 1))


def spearman_interval(rho: float, n: int) -> Estimate:
    """Fisher's transform, with Bonett and Wright's variance."""
    centre, reach = np.arctanh(np.clip(rho, -0.999999, 0.999999)), Z * np.sqrt((1 + rho**2 / 2) / (n - 3))
    return Estimate(rho, *np.tanh([centre - reach, centre + reach]))
