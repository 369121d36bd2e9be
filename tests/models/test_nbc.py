import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from drugbench.models.nbc import THRESHOLDS, NetworkClassifier

each_regressor = pytest.mark.parametrize("regressor", ["svr", "ridge"])


def modules(sizes, genes, seed=0):
    """Training genes, labels and queries. Two hidden factors drive the genes, some more than others."""
    rng = np.random.default_rng(seed)
    n = sum(sizes) + 12
    X = 5 + rng.normal(size=(n, 2)) @ rng.normal(size=(2, genes)) + 0.5 * rng.normal(size=(n, genes))
    return X[12:], rng.permutation(np.repeat([0, 1], sizes)), X[:12]


def plain_errors(regressor, threshold, X, y, queries):
    scaler = StandardScaler().fit(X)
    X, queries = scaler.transform(X), scaler.transform(queries)
    predictions = np.empty((2, *queries.shape))
    for label in (0, 1):
        members = X[y == label]
        linked = (np.abs(np.corrcoef(members.T)) > threshold) & ~np.eye(X.shape[1], dtype=bool)
        for gene, row in enumerate(linked):
            predictions[label, :, gene] = (
                regressor(len(members)).fit(members[:, row], members[:, gene]).predict(queries[:, row])
                if row.any()
                else members[:, gene].mean()
            )
    return (predictions - queries) ** 2


def tuned_svr(samples):
    grid = {"C": [0.1, 1, 10], "gamma": [0.1, 1, 10]}
    return GridSearchCV(SVR(epsilon=0.1, tol=1e-5), grid, scoring="neg_mean_squared_error", cv=min(5, samples))


@pytest.mark.parametrize(("sizes", "genes", "threshold"), [((40, 23), 30, 0.8), ((5, 9), 140, 0.4)])
def test_gene_errors_match_scikit_learn_ridge(sizes, genes, threshold):
    X, y, queries = modules(sizes, genes)
    expected = plain_errors(lambda _: Ridge(1e-3), threshold, X, y, queries)
    assert NetworkClassifier("ridge", threshold).fit(X, y).gene_errors(queries) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("sizes", "threshold"), [((61, 23), 0.7), ((4, 12), 0.4)])
def test_gene_errors_match_scikit_learn_tuned_svr(sizes, threshold):
    X, y, queries = modules(sizes, 8)
    errors = NetworkClassifier("svr", threshold).fit(X, y).gene_errors(queries)
    assert np.sqrt(errors) == pytest.approx(np.sqrt(plain_errors(tuned_svr, threshold, X, y, queries)), abs=0.01)


@each_regressor
def test_a_grid_scores_as_separate_fits(regressor):
    X, y, queries = modules((25, 8), 135)
    thresholds = [*THRESHOLDS[::3], 0.7, 0.4]
    expected = [NetworkClassifier(regressor, value).fit(X, y).decision_function(queries) for value in thresholds]
    scores = NetworkClassifier(regressor).score_grid([{"threshold": value} for value in thresholds], X, y, queries)
    assert scores == pytest.approx(np.array(expected), abs=1e-8)


@each_regressor
def test_a_change_in_correlation_alone_is_found_where_naive_bayes_fails(regressor):
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = rng.normal(size=(400, 1)) + 0.6 * rng.normal(size=(400, 10))
    X[y == 1, :5] *= -1
    network = NetworkClassifier(regressor, 0.5).fit(X[:100], y[:100]).decision_function(X[100:])
    bayes = GaussianNB().fit(X[:100], y[:100]).predict_proba(X[100:])[:, 1]
    assert roc_auc_score(y[100:], network) > 0.9
    assert roc_auc_score(y[100:], bayes) < 0.6


@each_regressor
def test_without_edges_it_is_the_nearest_centroid(regressor):
    X, y, queries = modules((20, 15), 6)
    scaler = StandardScaler().fit(X)
    expected = NearestCentroid().fit(scaler.transform(X), y).predict(scaler.transform(queries))
    assert NetworkClassifier(regressor, 1.0).fit(X, y).predict(queries).tolist() == expected.tolist()


def test_edges_are_the_correlations_above_the_threshold():
    X, y, _ = modules((20, 15), 9)
    for label, edges in enumerate(NetworkClassifier("ridge", 0.6).fit(X, y).edges()):
        r = np.corrcoef(X[y == label].T)
        expected = [(i, j, r[i, j]) for i in range(9) for j in range(i + 1, 9) if abs(r[i, j]) > 0.6]
        assert edges == pytest.approx(np.array(expected))


@each_regressor
@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_tiny_classes_and_constant_genes_get_finite_scores(regressor, size):
    X, y, queries = modules((size, 10), 12)
    X[:, 0], X[y == 0, 1], X[:, 3] = 0.1, 0.7, X[:, 2]
    model = NetworkClassifier(regressor, 0.0).fit(X, y)
    assert np.isfinite(model.decision_function(queries)).all()
    assert not np.isin(model.edges()[0][:, :2], [0, 1]).any()


def test_a_whole_transcriptome_is_refused():
    X, y, queries = modules((5, 5), 20_000)
    with pytest.raises(ValueError, match="at most 8,000"):
        NetworkClassifier().fit(X, y)
    with pytest.raises(ValueError, match="at most 8,000"):
        NetworkClassifier().score_grid([{}], X, y, queries)


@pytest.mark.parametrize("parameters", [{"regressor": "lasso"}, {"threshold": 40}, {"threshold": "high"}])
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        NetworkClassifier(**parameters).fit(*modules((5, 5), 3)[:2])


@each_regressor
def test_passes_the_estimator_checks(regressor):
    check_estimator(NetworkClassifier(regressor), on_skip=None)
