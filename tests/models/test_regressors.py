import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from drugbench.models.regressors import DEFINITIONS, AutoRidge, ElasticNetRegressor, ScaledSVR
from drugbench.models.regressors.ridge import penalty_path
from drugbench.models.scoring import grid_scores

RIDGE_CASES = ["ridge_one_pc", "ridge_tall", "ridge_wide", "ridge_wide_null"]
BY_NAME = {definition.name: definition for definition in DEFINITIONS}


def read(folder, *names):
    return [pd.read_csv(folder / f"{name}.csv", index_col=0).squeeze("columns").to_numpy() for name in names]


def screen(samples, genes, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(samples + 9, 4)) @ rng.normal(size=(4, genes)) / 2 + rng.normal(7, 1, (samples + 9, genes))
    y = X[:, :3].sum(axis=1) + rng.normal(size=len(X))
    return X[9:], y[9:], X[:9]


@pytest.mark.parametrize("case", RIDGE_CASES)
def test_ridge_matches_r_linear_ridge(golden, case):
    X, y, queries, coefficients, expected = read(golden / case, "x_train", "y_train", "x_test", "out_coef", "out_pred")
    model = AutoRidge().fit(X, y)
    assert model.penalty_ == pytest.approx(pd.read_csv(golden / case / "out_summary.csv")["lambda"][0], rel=1e-9)
    assert [model.intercept_, *model.coef_] == pytest.approx(coefficients, abs=1e-9)
    assert model.predict(queries) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("case", RIDGE_CASES)
def test_ridge_penalty_path_matches_r(golden, case):
    X, y, expected = read(golden / case, "x_train", "y_train", "out_lambda_path")
    X, y = X - X.mean(axis=0), y - y.mean()
    vectors, singular, _ = np.linalg.svd(X / np.linalg.norm(X, axis=0), full_matrices=False)
    assert np.column_stack(penalty_path(singular**2, y @ vectors, y)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("kernel", ["linear", "sigmoid", "polynomial"])
@pytest.mark.parametrize(("suffix", "tol"), [("", 1e-3), ("_tight", 1e-9)])
def test_svr_matches_e1071(golden, kernel, suffix, tol):
    X, y, queries = read(golden / "svr", "x_train", "y_train", "x_test")
    expected = pd.read_csv(golden / "svr" / "out_pred.csv")[kernel + suffix].to_numpy()
    assert ScaledSVR(kernel, tol=tol).fit(X, y).predict(queries) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("genes", [5, 30, 55])
def test_linear_svr_on_few_genes_matches_scikit_learn(genes):
    X, y, queries = screen(40, genes)
    Z, new = ((M - X.mean(axis=0)) / X.std(axis=0, ddof=1) for M in (X, queries))
    expected = SVR(kernel="linear", tol=1e-9).fit(Z, (y - y.mean()) / y.std(ddof=1)).predict(new)
    predictions = ScaledSVR(tol=1e-5).fit(X, y).predict(queries)
    assert (predictions - y.mean()) / y.std(ddof=1) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("samples", "genes", "C"), [(600, 600, 1), (600, 150, 1), (60, 10, 1000), (60, 10, 1e-3)])
def test_linear_svr_closes_its_duality_gap_where_the_kernel_is_singular(samples, genes, C):
    X, y, _ = screen(samples, genes)
    y = (y - y.mean()) / y.std(ddof=1)
    model = ScaledSVR(C=C).fit(X, y)
    weights, fitted = model.dual_coef_, model.predict(X)
    half_norm = weights @ (fitted - model.intercept_) / 2
    primal = half_norm + C * np.maximum(abs(fitted - y) - 0.1, 0).sum()
    assert abs(weights).max() <= C * (1 + 1e-9)
    assert weights.sum() == pytest.approx(0, abs=1e-6 * C)
    assert primal == pytest.approx(weights @ y - 0.1 * abs(weights).sum() - half_norm, rel=1e-3)


@pytest.mark.parametrize("name", ["ridge", "svr_linear", "svr_sigmoid", "bmtmkl"])
@pytest.mark.parametrize("genes", [10, 600])
def test_a_gene_that_is_constant_in_training_changes_nothing(name, genes):
    X, y, queries = screen(30, genes)
    estimator = BY_NAME[name].estimator
    padded = clone(estimator).fit(np.c_[X, np.full(30, 0.1)], y).predict(np.c_[queries, np.arange(9)])
    assert padded == pytest.approx(clone(estimator).fit(X, y).predict(queries), abs=1e-6)


@pytest.mark.parametrize("name", BY_NAME)
@pytest.mark.parametrize("genes", [5, 40])
def test_a_constant_response_is_predicted_as_it_is(name, genes):
    X, _, queries = screen(21, genes)
    assert clone(BY_NAME[name].estimator).fit(X, np.full(21, 5.1)).predict(queries) == pytest.approx(5.1)


@pytest.mark.parametrize("name", BY_NAME)
def test_constant_genes_give_every_sample_the_same_score(name):
    _, y, queries = screen(20, 30)
    assert np.ptp(clone(BY_NAME[name].estimator).fit(np.ones((20, 30)), y).predict(queries)) < 1e-9


@pytest.mark.parametrize("name", BY_NAME)
def test_a_score_does_not_depend_on_the_other_test_samples(name):
    X, y, queries = screen(40, 60)
    model = clone(BY_NAME[name].estimator).fit(X, y)
    assert model.predict(queries[:1]) == pytest.approx(model.predict(queries)[:1], abs=1e-10)


@pytest.mark.parametrize(("samples", "genes"), [(60, 15), (25, 200)])
def test_elastic_net_matches_scikit_learn_over_the_whole_grid(samples, genes):
    X, y, queries = screen(samples, genes)
    points = [*ParameterGrid(dict(BY_NAME["elastic_net"].grid)), {"alpha": 0.1, "l1_ratio": 1.0}]
    expected = np.array(
        [
            (ElasticNet(**point, tol=1e-12, max_iter=10**6) if point["l1_ratio"] else Ridge(samples * point["alpha"]))
            .fit(X, y)
            .predict(queries)
            for point in points
        ]
    )
    one_by_one = np.array([ElasticNetRegressor(**point).fit(X, y).predict(queries) for point in points])
    assert one_by_one[:-1] == pytest.approx(expected[:-1], abs=1e-7)
    assert one_by_one[-1] == pytest.approx(expected[-1], abs=1e-3)
    assert grid_scores(ElasticNetRegressor(), points, X, y, queries) == pytest.approx(one_by_one, abs=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_elastic_net_meets_the_optimality_conditions_with_duplicate_genes(seed):
    X, y, _ = screen(30, 150, seed)
    X = np.hstack([X, X[:, :20]])
    alpha, ratio = 10.0 ** -(seed % 5), (0.5, 0.99)[seed % 2]
    model = ElasticNetRegressor(alpha, l1_ratio=ratio).fit(X, y)
    pull = X.T @ (y - model.predict(X)) / len(y) - alpha * (1 - ratio) * model.coef_
    used = model.coef_ != 0
    assert pull[used] == pytest.approx(alpha * ratio * np.sign(model.coef_[used]), abs=1e-6)
    assert abs(pull[~used]).max() <= alpha * ratio + 1e-6


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("svr_linear", {"kernel": "rbf"}),
        ("elastic_net", {"alpha": 0}),
        ("elastic_net", {"l1_ratio": 2}),
        ("geeleher", {"drop_fraction": 1}),
        ("bmtmkl", {"beta": 0}),
        ("bmtmkl", {"alpha": "high"}),
    ],
)
def test_a_bad_parameter_is_named_before_the_data_are_read(name, parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        clone(BY_NAME[name].estimator).set_params(**parameters).fit(None, None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", BY_NAME)
def test_passes_the_checks_of_scikit_learn(name):
    exempt = {"check_regressor_multioutput": "it learns from several drugs, but predicts only the first"}
    results = check_estimator(BY_NAME[name].estimator, expected_failed_checks=exempt, on_fail=None)
    assert [(result["check_name"], result["exception"]) for result in results if result["status"] == "failed"] == []
