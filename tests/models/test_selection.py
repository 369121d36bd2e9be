import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.feature_selection import chi2

from drugbench.models.selection import SELECTORS, SUPERVISED, select_genes


@pytest.fixture
def study():
    rng = np.random.default_rng(0)
    X = rng.gamma(3, size=(90, 600)).astype(np.float32)
    X.flags.writeable = False
    return X, rng.permutation(90)[:70], rng.integers(0, 2, 70)


def test_chi2_sums_ranks_as_scikit_learn(study):
    X, rows, y = study
    expected = np.argsort(-chi2(X[rows].astype(float), y)[0])[:100]
    assert select_genes("chi2_sums", X, rows, y, 100, 0).tolist() == expected.tolist()


def test_binned_chi2_ranks_as_scipy_on_the_occupied_bins(study):
    X, rows, y = study
    statistics = []
    for gene in X[rows].astype(float).T:
        table = np.histogram2d(y, gene, bins=(2, 10))[0]
        statistics.append(chi2_contingency(table[:, table.any(axis=0)], correction=False).statistic)
    expected = np.argsort(-np.round(statistics, 9), kind="stable")
    assert select_genes("chi2", X, rows, y, 600, 0).tolist() == expected.tolist()


def test_variance_ranks_as_numpy(study):
    X, rows, _ = study
    expected = np.argsort(-X[rows].astype(float).var(axis=0))[:50]
    assert select_genes("variance", X, rows, None, 50, 0).tolist() == expected.tolist()


@pytest.mark.parametrize("method", SELECTORS)
def test_other_rows_change_nothing(study, method):
    X, rows, y = study
    alone = select_genes(method, X[rows], np.arange(len(rows)), y, 30, 1)
    assert select_genes(method, X, rows, y, 30, 1).tolist() == alone.tolist()


@pytest.mark.parametrize("method", ["chi2", "chi2_sums", "variance", "random"])
def test_constant_genes_rank_last(method):
    X = np.array([[0, 0.1, 1], [0, 0.1, 2], [0, 0.1, 1], [0, 0.1, 2]])
    assert select_genes(method, X, np.arange(4), np.array([0, 0, 1, 1]), 10, 0).tolist() == [2, 0, 1]


@pytest.mark.parametrize("method", ["chi2", "chi2_sums", "variance"])
def test_ties_go_to_the_lower_index(study, method):
    X, rows, y = study
    assert select_genes(method, np.tile(X[:, :1], 40), rows, y, 3, 0).tolist() == [0, 1, 2]


def test_random_genes_follow_the_seed(study):
    X, rows, _ = study
    first, again, other = (select_genes("random", X, rows, None, 20, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_all_keeps_every_column_in_order(study):
    X, rows, _ = study
    assert select_genes("all", X, rows, None, 5, 0).tolist() == list(range(600))


@pytest.mark.parametrize("method", sorted(SUPERVISED))
@pytest.mark.parametrize("y", [None, np.ones(70, int), np.arange(70) % 3])
def test_supervised_selection_refuses_anything_but_two_classes(study, method, y):
    with pytest.raises(ValueError, match="both classes"):
        select_genes(method, *study[:2], y, 5, 0)
