import numpy as np
import pytest
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_auc_score

from drugbench.models.flowps.auc import auc, auc_without_each
from drugbench.models.flowps.markers import core_markers, top_auc

DRAWS = {
    "continuous": lambda rng, shape: rng.normal(size=shape),
    "read counts": lambda rng, shape: rng.poisson(rng.lognormal(-1, 2, shape[1]), shape),
    "mostly constant": lambda rng, shape: rng.integers(2, size=shape) * (rng.random(shape[1]) < 0.02),
}


def study(kind, seed):
    rng = np.random.default_rng(seed)
    X = DRAWS[kind](rng, (40, 700)).astype(np.float32)
    X.flags.writeable = False
    rows = rng.permutation(40)[:31]
    return X, rows, (np.arange(31) < rng.integers(3, 28)).astype(np.int64)


def ranking(X, y):
    u = mannwhitneyu(X[y == 1], X[y == 0], method="asymptotic").statistic
    return np.argsort(-np.abs(u - y.sum() * (1 - y).sum() / 2), kind="stable")


def lists_holding_each_gene(X, y, count):
    lists = [ranking(np.delete(X, i, axis=0), np.delete(y, i))[:count] for i in range(len(y))]
    return np.bincount(np.concatenate(lists), minlength=X.shape[1])


@pytest.mark.parametrize("kind", DRAWS)
def test_top_auc_ranks_by_the_mann_whitney_statistic_in_either_direction(kind):
    X, rows, y = study(kind, 0)
    assert list(top_auc(X, rows, y, 50)) == list(ranking(X[rows], y)[:50])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", DRAWS)
def test_core_markers_are_the_intersection_of_a_brute_force_leave_one_out(kind, seed):
    X, rows, y = study(kind, seed)
    lists = lists_holding_each_gene(X[rows], y, 40)
    expected = [gene for gene in ranking(X[rows], y) if lists[gene] == len(y)]
    assert len(expected) >= 2
    assert list(core_markers(X, rows, y, 40)) == expected


def test_without_a_common_pair_the_genes_in_most_lists_are_taken():
    X, rows, y = study("continuous", 1)
    lists = lists_holding_each_gene(X[rows], y, 3)
    assert np.sum(lists == len(y)) < 2
    assert set(core_markers(X, rows, y, 3)) == set(np.flatnonzero(lists >= np.sort(lists)[-2]))


@pytest.mark.parametrize("select", [top_auc, core_markers])
def test_rows_outside_the_training_set_are_not_read(select):
    X, rows, y = study("continuous", 2)
    spoiled = np.full_like(X, 1e9)
    spoiled[rows] = X[rows]
    assert list(select(spoiled, rows, y, 30)) == list(select(X, rows, y, 30))


@pytest.mark.parametrize("select", [top_auc, core_markers])
@pytest.mark.parametrize("genes", [1, 5])
def test_asking_for_more_genes_than_there_are_gives_them_all(select, genes):
    X, rows, y = study("continuous", 3)
    assert list(select(X[:, :genes], rows, y, 30)) == list(ranking(X[rows, :genes], y))


def test_auc_with_and_without_each_sample_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(13, 3)), np.arange(13) % 3 // 2
    np.testing.assert_allclose(auc(X, y), [roc_auc_score(y, column) for column in X.T])
    expected = [[roc_auc_score(np.delete(y, i), np.delete(column, i)) for column in X.T] for i in range(13)]
    np.testing.assert_allclose(auc_without_each(X, y), expected)


@pytest.mark.parametrize("kind", DRAWS)
def test_auc_of_a_large_study_matches_the_rank_sum_test(kind):
    rng = np.random.default_rng(0)
    X, y = DRAWS[kind](rng, (700, 530)).astype(np.float32), rng.permutation(700) < 300
    u = mannwhitneyu(X[y].astype(float), X[~y].astype(float), method="asymptotic").statistic
    assert auc(X, y.astype(int)) == pytest.approx(u / (300 * 400), abs=1e-12)
