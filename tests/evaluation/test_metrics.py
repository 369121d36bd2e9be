import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as reference

from drugbench.evaluation import intervals, metrics
from drugbench.evaluation.cohort import cohort_figures, per_patient
from drugbench.labels.classes import AMBIGUOUS


@pytest.mark.parametrize("seed", range(20))
def test_metrics_match_scikit_learn_and_scipy_despite_ties_and_ambiguous_lines(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(40) % 3).astype(np.int8)
    scores, potency = rng.normal(labels == 1).round(seed % 3), rng.normal(size=40).round(1)
    calls = (scores > 0.4).astype(np.int8)
    y, s, c = (values[labels != AMBIGUOUS] for values in (labels, scores, calls))
    assert metrics.measure(labels, scores, calls, potency) == pytest.approx(
        {
            "auc": reference.roc_auc_score(y, s),
            "pr_auc": reference.average_precision_score(y, s),
            "bac": reference.balanced_accuracy_score(y, c),
            "mcc": reference.matthews_corrcoef(y, c),
            "sensitivity": reference.recall_score(y, c),
            "specificity": reference.recall_score(y, c, pos_label=0),
            "ambiguous_rate": 0,
            "rmse": reference.root_mean_squared_error(potency, scores),
            "pearson": stats.pearsonr(potency, scores)[0],
            "spearman": stats.spearmanr(potency, scores)[0],
        }
    )


def test_an_ambiguous_call_is_a_miss_in_kims_modified_bac():
    labels, calls = np.array([1, 1, 1, 1, 0, 0]), np.array([1, 1, 2, 0, 0, 2])
    found = metrics.measure(labels, np.arange(6.0), calls)
    assert found["bac"] == 0.5 * 2 / 4 + 0.5 * 1 / 2 == metrics.balanced_accuracy(labels, calls)
    assert found["ambiguous_rate"] == 0.5 * 1 / 4 + 0.5 * 1 / 2


def test_a_fold_with_one_class_has_no_figure():
    assert metrics.measure(np.array([1, 1, 2]), np.arange(3.0), np.array([1, 0, 0])) == {}


@pytest.mark.parametrize("factor", [0.1, 0.25, 1, 4, 10])
def test_no_threshold_costs_less_than_the_cheapest(factor):
    rng = np.random.default_rng(1)
    labels = rng.integers(2, size=60)
    scores = rng.normal(labels).round(1)

    def cost(threshold):
        return factor * np.sum((scores > threshold) & (labels == 0)) + np.sum((scores <= threshold) & (labels == 1))

    assert cost(metrics.cheapest_threshold(labels, scores, factor)) == pytest.approx(min(map(cost, [-9, *scores])))


def test_the_fold_interval_is_nadeau_and_bengios_with_one_less_degree_of_freedom_than_folds():
    values = np.random.default_rng(0).normal(0.7, 0.05, 50)
    expected = stats.t.interval(0.95, 4, values.mean(), values.std(ddof=1) * np.sqrt(1 / 50 + 20 / 80))
    assert intervals.fold_interval(values, 5)[1:] == pytest.approx(expected)


def test_delongs_error_matches_the_pairwise_definition():
    rng = np.random.default_rng(0)
    labels = np.repeat([1, 0], [10, 14])
    scores = rng.normal(labels).round(1)
    wins = (np.sign(scores[:10, None] - scores[10:]) + 1) / 2
    expected = np.sqrt(wins.mean(1).var(ddof=1) / 10 + wins.mean(0).var(ddof=1) / 14)
    assert intervals.delong_error(*intervals.placements(labels, scores)) == pytest.approx(expected)


@pytest.mark.parametrize("shift", [0, 1, 2.5])
def test_the_auc_interval_covers_the_truth_in_a_cohort_of_24(shift):
    rng, labels, truth = np.random.default_rng(0), np.repeat([1, 0], [10, 14]), stats.norm.cdf(shift / np.sqrt(2))
    found = [intervals.auc_interval(labels, rng.normal(shift * labels)) for _ in range(600)]
    assert np.mean([low <= truth <= high for _, low, high in found]) > 0.92


def test_cohort_figures_match_scipy():
    rng = np.random.default_rng(0)
    months = rng.exponential(2, 25)
    patients = pd.DataFrame({"label": (months > 1.86) * 1, "score": rng.normal(months), "call": 1, "potency": months})
    found, by_class = cohort_figures(patients), [group.score for _, group in patients.groupby("label")]
    assert found["t_test_p"] == pytest.approx(stats.ttest_ind(*by_class, equal_var=False).pvalue)
    assert found["spearman_low"] < found["spearman"] < found["spearman_high"]
    assert found["spearman"] == pytest.approx(stats.spearmanr(months, patients.score)[0])


def test_two_arrays_of_one_patient_count_once():
    arrays = pd.DataFrame({"patient": ["a", "a", "b"], "label": [1, 1, 0], "score": [1.0, 3.0, 0.0]})
    assert per_patient(arrays).score.tolist() == [2.0, 0.0]
