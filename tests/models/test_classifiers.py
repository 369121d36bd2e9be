import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import ParameterGrid
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from drugbench.models.classifiers import KIMS_FIVE
from drugbench.models.scoring import grid_scores, midpoint, scores

MODELS = {definition.name: definition for definition in KIMS_FIVE}


def screen(n=70, genes=40, shift=0.3):
    rng = np.random.default_rng(0)
    y = (np.arange(n + 25) % 3 == 0).astype(int)
    X = rng.normal(size=(n + 25, genes)) + shift * y[:, np.newaxis]
    return X[:n], y[:n], X[n:]


def points(name):
    return list(ParameterGrid(dict(MODELS[name].grid)))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_svm_grid_matches_scikit_learn(kernel):
    X, y, queries = screen()
    estimator, grid = MODELS[f"svm_{kernel}"].estimator, points(f"svm_{kernel}")
    for point, row in zip(grid, grid_scores(estimator, grid, X, y, queries), strict=True):
        plain = SVC(kernel=kernel, class_weight="balanced", tol=1e-6, **point).fit(X, y)
        expected, alone = (
            plain.decision_function(queries),
            scores(clone(estimator).set_params(**point).fit(X, y), queries),
        )
        assert alone == pytest.approx(row, abs=5e-3)
        if np.allclose(np.abs(plain.dual_coef_), point["C"] * plain.class_weight_[y[plain.support_]], atol=0):
            # With every multiplier at its bound the intercept is not unique, and rounding decides LIBSVM's.
            row, expected = row - row.mean(), expected - expected.mean()
        assert row == pytest.approx(expected, abs=5e-3)


def test_linear_svm_on_over_a_thousand_samples_matches_scikit_learn():
    X, y, queries = screen(n=1100, genes=8)
    estimator, grid = MODELS["svm_linear"].estimator, points("svm_linear")
    rows = dict(zip((point["C"] for point in grid), grid_scores(estimator, grid, X, y, queries), strict=True))
    for C in (1e-3, 0.1, 1.0):
        expected = SVC(kernel="linear", C=C, class_weight="balanced", tol=1e-6).fit(X, y).decision_function(queries)
        assert rows[C] == pytest.approx(expected, abs=5e-3)
    assert scores(clone(estimator).set_params(C=1e4).fit(X, y), queries) == pytest.approx(rows[1e4], abs=1e-6)


def test_a_tiny_C_still_calls_both_classes():
    X, y, queries = screen(shift=1.0)
    model = clone(MODELS["svm_rbf"].estimator).set_params(C=1e-5, gamma=1e-5).fit(X, y)
    assert np.mean(model.predict(queries) == (np.arange(70, 95) % 3 == 0)) > 0.9


def test_linear_svm_reaches_its_optimum_on_noise_at_the_largest_C():
    X, y, _ = screen(300, 20, shift=0.0)
    model = clone(MODELS["svm_linear"].estimator).set_params(C=1e4).fit(X, y)
    weights = model.dual_coef_ @ model.support_vectors_
    losses = np.maximum(1 - (2 * y - 1) * model.decision_function(X), 0) * len(y) / (2 * np.bincount(y)[y])
    primal, dual = weights @ weights / 2 + 1e4 * losses.sum(), np.abs(model.dual_coef_).sum() - weights @ weights / 2
    assert primal == pytest.approx(dual, rel=5e-3)


@pytest.mark.parametrize(("name", "plain"), [("random_forest", RandomForestClassifier), ("knn", KNeighborsClassifier)])
def test_votes_match_scikit_learn_at_every_grid_point(name, plain):
    X, y, queries = screen()
    seed = {"random_state": 3} if name == "random_forest" else {}
    estimator = clone(MODELS[name].estimator).set_params(**seed)
    for point, row in zip(points(name), grid_scores(estimator, points(name), X, y, queries), strict=True):
        expected = plain(**point, **seed).fit(X, y)
        assert row == pytest.approx(expected.predict_proba(queries)[:, 1])
        assert (row > midpoint(estimator)).tolist() == expected.predict(queries).tolist()


def test_with_fewer_samples_than_neighbours_all_vote():
    X, y, queries = screen(9)
    model = clone(MODELS["knn"].estimator).set_params(n_neighbors=19).fit(X, y)
    assert scores(model, queries) == pytest.approx(y.mean())


def test_naive_bayes_ranks_samples_whose_probabilities_saturate():
    X, y, queries = screen(shift=3.0)
    model, plain = clone(MODELS["gaussian_nb"].estimator).fit(X, y), GaussianNB().fit(X, y)
    assert len(set(scores(model, queries))) == len(queries) > len(set(plain.predict_proba(queries)[:, 1]))
    assert (scores(model, queries) > midpoint(model)).tolist() == plain.predict(queries).tolist()


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("svm_rbf", {"gamma": "scale"}),
        ("svm_linear", {"C": 0}),
        ("knn", {"n_neighbors": 0}),
        ("random_forest", {"n_estimators": 0}),
    ],
)
def test_a_bad_grid_value_is_named(name, point):
    with pytest.raises(ValueError, match=next(iter(point))):
        grid_scores(MODELS[name].estimator, [point], *screen())


@pytest.mark.parametrize("name", ["svm_linear", "svm_rbf", "knn"])
def test_passes_the_estimator_checks(name):
    check_estimator(MODELS[name].estimator, on_skip=None)
