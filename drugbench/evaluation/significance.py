"""Two-sided tests between models, each with the 95% interval that belongs to it."""

import functools
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import ndtr, stdtr

from drugbench.evaluation.intervals import Z, auc_interval, corrected_error, delong_error, fold_interval, placements
from drugbench.labels.classes import RESISTANT, SENSITIVE

LEVEL = 0.05
DIGITS = 9
"""Figures that agree to this many decimals are tied. Tables hold ten, so a run and its files give the same answer."""


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    test: str
    n: int
    p: float


def _standardized(difference: float, error: float) -> float:
    """How many standard errors a difference lies from zero."""
    if round(difference, DIGITS) == 0 and not np.isnan(error):
        return 0.0
    return abs(difference) / error if error else np.inf


def corrected_t(differences: np.ndarray, folds: int) -> Difference:
    """The paired t-test over repeated CV, with Nadeau and Bengio's (2003) error and `folds - 1` degrees of freedom."""
    if not len(differences):
        return Difference(np.nan, np.nan, np.nan, "corrected t", 0, np.nan)
    mean, low, high = fold_interval(differences, folds)
    p = 2 * stdtr(folds - 1, -_standardized(mean, corrected_error(differences, folds)))
    return Difference(mean, low, high, "corrected t", len(differences), p)


def delong(labels: np.ndarray, first: np.ndarray, second: np.ndarray) -> Difference:
    """The difference between the AUCs of two sets of scores for the same samples (DeLong et al. 1988)."""
    sensitive, resistant = (a - b for a, b in zip(placements(labels, first), placements(labels, second), strict=True))
    mean, error = float(sensitive.mean()), delong_error(sensitive, resistant)
    p = 2 * ndtr(-_standardized(mean, error))
    return Difference(mean, mean - Z * error, mean + Z * error, "DeLong", len(sensitive) + len(resistant), p)


def above_chance(labels: np.ndarray, scores: np.ndarray) -> Difference:
    """An AUC against 0.5. DeLong's error vanishes as the AUC nears 1, so the p is Mann and Whitney's."""
    sensitive, resistant = scores[labels == SENSITIVE], scores[labels == RESISTANT]
    area, low, high = np.subtract(auc_interval(labels, scores), 0.5)
    p = stats.mannwhitneyu(sensitive, resistant).pvalue if round(area, DIGITS) else 1.0
    return Difference(area, low, high, "Mann-Whitney", len(sensitive) + len(resistant), p)


@functools.lru_cache(maxsize=32)
def _rank_sum_cdf(ranks: tuple[int, ...]) -> np.ndarray:
    """The distribution of the sum of these whole ranks, when a coin decides whether each one counts."""
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.append(chances, np.zeros(rank)) + np.append(np.zeros(rank), chances)) / 2
    return chances.cumsum()


def wilcoxon(differences: np.ndarray) -> Difference:
    """The signed-rank test, exact with ties too, and Hodges and Lehmann's estimate of the typical difference."""
    differences, n = differences.round(DIGITS), len(differences)
    signed = differences[differences != 0]
    ranks = (2 * stats.rankdata(abs(signed))).astype(int)  # Doubled, since ties give halves.
    smaller = min(ranks[signed > 0].sum(), ranks[signed < 0].sum())
    p = min(1.0, 2 * _rank_sum_cdf(tuple(sorted(ranks)))[smaller])

    averages = np.sort(np.add.outer(differences, differences)[np.triu_indices(n)]) / 2
    outside = int(_rank_sum_cdf(tuple(range(1, n + 1))).searchsorted(LEVEL / 2, "right"))
    low, high = (averages[outside - 1], averages[-outside]) if outside else (np.nan, np.nan)
    return Difference(float(np.median(averages)), low, high, "Wilcoxon", n, p)


class Friedman(NamedTuple):
    statistic: float
    p: float
    critical_difference: float
    """Nemenyi's: two mean ranks differ if they lie further apart than this."""


def friedman(ranks: np.ndarray) -> Friedman:
    """Whether models differ at all, from their ranks (columns) on several data sets (rows), as in Demšar 2006."""
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    spread = (centred**2).sum()  # Ties shrink it, which is the usual correction for them.
    statistic = (k - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    critical = stats.studentized_range.ppf(1 - LEVEL, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))
    return Friedman(float(statistic), float(stats.chi2.sf(statistic, k - 1)), float(critical))


def holm(p: np.ndarray) -> np.ndarray:
    """Adjust a family of p-values (Holm 1979). A test that could not be made stays NaN and does not count."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
