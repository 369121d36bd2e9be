import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from drugbench.evaluation import significance
from drugbench.evaluation.metrics import auc
from drugbench.report.comparing.chance import random_precision
from drugbench.report.figures.scores import cliques, mean_roc, roc_steps


def test_corrected_t_is_a_t_test_with_a_wider_error():
    differences = np.random.default_rng(0).normal(0.02, 0.05, 50)
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 50 / 4)
    found = significance.corrected_t(differences, folds=5)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(t), 4))
    assert (found.low, found.high) == pytest.approx(
        stats.t.interval(0.95, 4, differences.mean(), differences.mean() / t)
    )


def test_identical_models_do_not_differ_and_one_fold_decides_nothing():
    labels, scores = np.arange(10) % 2, np.arange(10.0)
    assert significance.corrected_t(np.zeros(10), 5).p == 1
    assert significance.wilcoxon(np.zeros(8)).p == 1
    assert significance.delong(labels, scores, scores).p == 1
    assert significance.above_chance(labels, np.zeros(10)).p == 1
    assert significance.friedman(np.full((6, 3), 2.0)).p == 1
    assert np.isnan(significance.corrected_t(np.array([0.3]), 1).p)


def test_delong_matches_the_covariance_form():
    rng = np.random.default_rng(1)
    labels = (np.arange(45) < 18).astype(int)
    scores = (rng.normal(size=45) + rng.normal(size=(2, 45)) + np.outer([1.5, 0.5], labels)).round(1)
    wins = (np.sign(scores[:, :18, None] - scores[:, None, 18:]) + 1) / 2
    covariance, contrast = np.cov(wins.mean(axis=2)) / 18 + np.cov(wins.mean(axis=1)) / 27, np.array([1, -1])
    difference = contrast @ wins.mean(axis=(1, 2))
    found = significance.delong(labels, *scores)
    assert found.difference == pytest.approx(difference)
    assert found.p == pytest.approx(stats.chi2.sf(difference**2 / (contrast @ covariance @ contrast), 1))


def test_perfect_separation_of_six_patients_is_not_significant():
    assert significance.above_chance(np.repeat([0, 1], 3), np.arange(6.0)).p == pytest.approx(2 / 20)


@pytest.mark.parametrize("n", [6, 14, 40])
def test_wilcoxon_and_its_interval_match_scipy(n):
    differences = np.random.default_rng(n).normal(0.4, 1, n)
    found = significance.wilcoxon(differences)
    assert found.p == pytest.approx(stats.wilcoxon(differences, method="exact").pvalue)
    for edge, outwards in ((found.low, -1e-7), (found.high, 1e-7)):
        outside, inside = (stats.wilcoxon(differences - edge - step, method="exact") for step in (outwards, -outwards))
        assert outside.pvalue <= 0.05 < inside.pvalue


def test_wilcoxon_with_ties_and_zeros_matches_enumeration():
    differences = np.array([1, 1, -1, 2, 2, 3, 0, 4, -2, 5.0])
    signed = differences[differences != 0]
    ranks = stats.rankdata(abs(signed))
    sums = np.array(list(itertools.product([-1, 1], repeat=9))) @ ranks
    assert significance.wilcoxon(differences).p == pytest.approx(np.mean(abs(sums) >= abs(np.sign(signed) @ ranks)))


def test_friedman_matches_scipy_and_demsars_table():
    values = np.random.default_rng(2).integers(5, size=(14, 4))
    found, expected = significance.friedman(stats.rankdata(values, axis=1)), stats.friedmanchisquare(*values.T)
    assert (found.statistic, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert found.critical_difference == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)


def test_holm_steps_down_and_skips_tests_that_were_not_made():
    adjusted = significance.holm(np.array([0.04, np.nan, 0.005, 0.03, 0.01, 0.9]))
    assert adjusted == pytest.approx([0.09, np.nan, 0.025, 0.09, 0.04, 0.9], nan_ok=True)


def _cross_validated(rng, signal):
    """Two centroid classifiers, each on its own equally informative genes."""
    labels = np.arange(60) % 2
    genes = rng.normal(size=(2, 60, 10)) + signal * labels[:, None]
    differences = []
    for _ in range(3):
        folds = np.column_stack([rng.permutation(30) % 5 for _ in range(2)]).ravel()
        for fold in range(5):
            test, weights = folds == fold, (2 * labels - 1) * (folds != fold)
            first, second = (auc(labels[test], own[test] @ (weights @ own)) for own in genes)
            differences.append(first - second)
    return significance.corrected_t(np.array(differences), 5).p


def _cohort(rng, signal):
    labels = (np.arange(24) < 10).astype(int)
    return significance.delong(labels, *(rng.normal(size=24) + rng.normal(size=(2, 24)) + 3 * signal * labels)).p


def _drugs(rng, signal):
    first, second = rng.normal(signal, 0.1, 14) + rng.normal(0, 0.03, (2, 14))
    return significance.wilcoxon(first - second).p


@pytest.mark.parametrize("signal", [0, 0.35])
@pytest.mark.parametrize(("design", "trials"), [(_cross_validated, 400), (_cohort, 1500), (_drugs, 1000)])
def test_equally_good_models_are_told_apart_no_more_often_than_the_level(design, trials, signal):
    rng = np.random.default_rng(3)
    rejected = sum(design(rng, signal) < 0.05 for _ in range(trials))
    assert 0 < rejected <= stats.binom.ppf(0.995, trials, 0.05)


def test_chance_precision_is_the_mean_over_every_order():
    orders = ([place in chosen for place in range(7)] for chosen in itertools.combinations(range(7), 2))
    expected = np.mean([average_precision_score(order, range(7)) for order in orders])
    assert random_precision(pd.Series([2]), pd.Series([7]))[0] == pytest.approx(expected)


def test_the_area_under_a_drawn_roc_curve_is_the_auc():
    rng = np.random.default_rng(4)
    labels, folds = rng.integers(2, size=300), np.arange(300) % 5
    scores = (rng.normal(size=300) + labels + 10 * folds).round(1)
    x, y = roc_steps(labels == 1, scores)
    assert np.trapezoid(y, x) == pytest.approx(auc(labels, scores))
    x, y = mean_roc(labels == 1, scores, folds)
    by_fold = [auc(labels[folds == fold], scores[folds == fold]) for fold in range(5)]
    assert np.trapezoid(y, x) == pytest.approx(np.mean(by_fold), abs=0.005)


def test_bars_join_only_the_longest_stretches_within_the_critical_difference():
    assert cliques(np.array([1.0, 1.5, 2.0, 2.9, 5.0]), 1.0) == [(0, 2), (2, 3)]
