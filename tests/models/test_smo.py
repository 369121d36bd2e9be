import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR

from drugbench.models.solvers.smo import solve


def problem(n, metric="rbf", genes=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, genes))
    return pairwise_kernels(X, metric=metric).astype(np.float32), np.sin(X[:, 0]) + 0.5 * rng.normal(size=n)


@pytest.mark.parametrize("n", [2, 7, 64, 150])
@pytest.mark.parametrize("C", [0.01, 1.0, 10.0])
def test_regression_matches_scikit_learn(n, C):
    K, y = problem(n)
    _, fitted = solve(K, y, 0.1, np.full(n, -C), np.full(n, C), np.zeros(n), 1e-5)
    assert fitted == pytest.approx(SVR(kernel="precomputed", C=C, tol=1e-6).fit(K, y).predict(K), abs=3e-4)


@pytest.mark.parametrize("metric", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("C", [1e-4, 1.0, 30.0])
def test_weighted_classification_matches_scikit_learn(metric, C):
    K, y = problem(90, metric)
    sign, weight = np.sign(y), np.random.default_rng(1).uniform(0.5, 2, 90)
    bound, beta = C * weight * sign, np.zeros(90)
    intercept, fitted = solve(K, sign, 0.0, np.minimum(bound, 0), np.maximum(bound, 0), beta, 1e-5)
    expected = SVC(kernel="precomputed", C=C, tol=1e-6).fit(K, sign, weight).decision_function(K)
    assert fitted == pytest.approx(expected, abs=3e-3)
    assert K @ beta + intercept == pytest.approx(expected, abs=3e-3)


def test_samples_without_room_are_predicted_but_not_learned_from_any_start():
    K, y = problem(60)
    upper = np.where(np.arange(60) < 45, 1.0, 0.0)
    _, fitted = solve(K, y, 0.1, -upper, upper, np.random.default_rng(2).normal(size=60), 1e-5)
    expected = SVR(kernel="precomputed", tol=1e-6).fit(K[:45, :45], y[:45]).predict(K[:, :45])
    assert fitted == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize("sign", [-1.0, 1.0])
def test_one_class_is_predicted_everywhere(sign):
    K, _ = problem(10)
    target = np.full(10, sign)
    _, fitted = solve(K, target, 0.0, np.minimum(target, 0), np.maximum(target, 0), np.zeros(10), 1e-3)
    assert fitted == pytest.approx(target)
