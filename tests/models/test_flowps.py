import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from drugbench.models.flowps import DEFINITIONS, FloWPSClassifier, UntrimmedClassifier
from drugbench.models.flowps.learners import LEARNERS
from drugbench.models.flowps.markers import core_markers


def cohort(n=40, genes=6, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    return rng.normal(7, 1, (n, genes)) + y[:, None] * np.linspace(2, 0, genes), y


def window(X, query, m, k):
    """The genes and samples of one cell, written out plainly."""
    genes = np.flatnonzero((np.sum(query < X, axis=0) > m) & (np.sum(query > X, axis=0) > m))
    return genes, np.argsort(np.linalg.norm(X[:, genes] - query[genes], axis=1), kind="stable")[:k]


def accountable_cells(model):
    return [(model.m_[i], model.k_[j]) for i, j in np.argwhere(model.accountable_)]


@pytest.mark.parametrize(
    ("learner", "name"), [("bnb", "bnb"), ("knn", "knn"), ("ridge", "ridge"), ("svm_linear", "linear_svm")]
)
def test_grid_and_scores_match_the_original_program(golden, learner, name):
    X = pd.read_csv(golden / "flowps/data.csv", index_col=0)
    y = X.pop("response")
    model = FloWPSClassifier(learner, m=range(5), k=range(24, 36), class_weight=None).fit(X, y)
    grid = pd.read_csv(golden / f"flowps/out_grid_{name}.csv", index_col=["m", "k"])
    np.testing.assert_allclose(model.loo_predictions_.reshape(grid.shape), grid, atol=1e-3)
    expected = pd.read_csv(golden / "flowps/out_score.csv")[name]
    np.testing.assert_allclose(model.leave_one_out_score(), expected, atol=1e-3)


def test_accountable_cells_are_those_within_p_of_the_best_auc():
    X, y = cohort()
    model = FloWPSClassifier(m=[0, 3], k=[5, 10, 20, 39], p=0.97).fit(X, y)
    aucs = np.array([[roc_auc_score(y, cell) for cell in row] for row in model.loo_predictions_])
    np.testing.assert_allclose(model.auc_, aucs)
    np.testing.assert_array_equal(model.accountable_, aucs >= 0.97 * aucs.max())
    assert 0 < model.accountable_.mean() < 1


def test_p_of_one_keeps_the_best_cells():
    model = FloWPSClassifier("ridge", p=1).fit(*cohort())
    assert set(model.auc_[model.accountable_]) == {model.auc_.max()}
    assert np.isfinite(model.leave_one_out_score()).all()


@pytest.mark.parametrize("counts", [False, True])
def test_a_new_sample_scores_its_mean_over_the_accountable_cells(counts):
    (X, y), (queries, _) = cohort(), cohort(12, seed=1)
    if counts:
        X, queries = X.round(), queries.round()
    model = FloWPSClassifier("knn", p=0.98).fit(X, y)
    cells = [[window(X, query, m, k) for m, k in accountable_cells(model)] for query in queries]
    expected = np.array([[100 * y[rows].mean() if len(genes) else 50 for genes, rows in row] for row in cells]).mean(1)
    np.testing.assert_allclose(model.flowps_score(queries), expected, atol=1e-4)
    np.testing.assert_allclose(model.decision_function(queries), expected - 50, atol=1e-4)


@pytest.mark.parametrize("learner", [*LEARNERS, ExtraTreesClassifier(1)], ids=str)
def test_a_score_depends_neither_on_the_other_queries_nor_on_pickling(learner):
    (X, y), (queries, _) = cohort(24), cohort(6, seed=1)
    model = FloWPSClassifier(learner, m=[0, 2], k=[15, 23], votes="soft", random_state=np.random.RandomState(0))
    together = model.fit(X, y).decision_function(queries)
    copy = pickle.loads(pickle.dumps(model))
    assert [copy.decision_function([query])[0] for query in queries[::-1]] == list(together[::-1])


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_unit_of_expression_changes_no_prediction(learner):
    X, y = cohort(24)
    counts = np.exp(X - 7).round()
    small, large = (
        FloWPSClassifier(learner, m=[0, 2], k=[8, 23], votes="soft", random_state=0).fit(unit * counts, y)
        for unit in (2.0**-20, 2.0**20)
    )
    assert np.isfinite(small.loo_predictions_).all()
    np.testing.assert_allclose(small.loo_predictions_, large.loo_predictions_, atol=1e-3)


@pytest.mark.parametrize("learner", ["random_forest", "mlp"])
def test_the_seed_decides_a_random_learner(learner):
    first, again, other = (
        FloWPSClassifier(learner, m=0, k=20, votes="soft", random_state=seed).fit(*cohort(24)).loo_predictions_
        for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize("votes", ["hard", "soft"])
def test_any_classifier_can_be_the_learner(votes):
    X, y = cohort(20)
    general, compiled = (
        FloWPSClassifier(learner, m=[0, 2], k=[3, 19], votes=votes).fit(X, y)
        for learner in (BernoulliNB(fit_prior=False), "bnb")
    )
    np.testing.assert_allclose(general.loo_predictions_, compiled.loo_predictions_, atol=2e-4)
    assert (set(np.unique(compiled.loo_predictions_)) <= {0, 50, 100}) == (votes == "hard")


def test_any_regressor_can_be_the_learner():
    X, y = cohort(20)
    query = np.median(X, axis=0)
    model = FloWPSClassifier(LinearRegression(), m=1, k=15).fit(X, y)
    _, rows = window(X, query, 1, 15)
    expected = LinearRegression().fit(X[rows], 100 * y[rows]).predict([query])
    np.testing.assert_allclose(model.flowps_score([query]), expected, atol=1e-4)


@pytest.mark.parametrize(("learner", "midpoint"), [("bnb", 50), ("ridge", 0)])
def test_a_sample_that_keeps_no_gene_scores_the_midpoint_and_is_counted(learner, midpoint):
    X, y = cohort(20, genes=1)
    model = FloWPSClassifier(learner, m=[0, 1], k=[10, 11, 12]).fit(X, y)
    assert model.empty_windows_ == (2 + 4) * 3
    assert (model.loo_predictions_[:, :, X.argmax()] == midpoint).all()
    assert model.flowps_score([[1000]]) == midpoint
    assert model.decision_function([[1000]]) == 0


def test_cells_where_most_samples_keep_no_gene_are_dropped():
    model = FloWPSClassifier(m=[0, 4, 5, 30], p=0).fit(*cohort(20, genes=1))
    assert list(model.accountable_.all(axis=1)) == list(model.accountable_.any(axis=1)) == [True, True, False, False]


def test_constant_genes_give_an_auc_of_one_half_and_no_opinion():
    X, y = np.ones((20, 3)), np.arange(20) % 2
    model = FloWPSClassifier().fit(X, y)
    assert set(model.auc_[model.accountable_]) == {0.5}
    assert not model.decision_function(X).any()


@pytest.mark.parametrize("learner", [*sorted(set(LEARNERS) - {"ridge"}), LogisticRegression()], ids=str)
def test_a_window_of_one_class_predicts_that_class(learner):
    X, y = cohort(20)
    X += 100 * y[:, None]
    model = FloWPSClassifier(learner, m=0, k=[1, 5, 9], votes="soft").fit(X, y)
    assert (model.loo_predictions_ == 100 * y).all()


def test_a_class_of_one_sample_can_be_left_out():
    X, _ = cohort(12)
    model = FloWPSClassifier().fit(X, np.arange(12) == 3)
    assert model.leave_one_out_score()[3] == 0


@pytest.mark.parametrize(("n", "top_m", "least_k"), [(5, 0, 3), (24, 4, 12), (33, 5, 17), (100, 10, 32)])
def test_the_default_grid_follows_the_number_of_samples(n, top_m, least_k):
    model = FloWPSClassifier("knn").fit(*cohort(n))
    assert (list(model.m_), list(model.k_)) == (list(range(top_m + 1)), list(range(least_k, n)))


def test_a_part_of_the_grid_holds_the_same_predictions_as_the_whole():
    whole = FloWPSClassifier("ridge").fit(*cohort())
    part = FloWPSClassifier("ridge", m=[5, 2], k=[25, 500]).fit(*cohort())
    np.testing.assert_array_equal(part.loo_predictions_, whole.loo_predictions_[[2, 5]][:, [25 - 20, -1]])


@pytest.mark.parametrize(
    "bad",
    [
        {"learner": "lasso"},
        {"m": -1},
        {"m": []},
        {"k": [0, 5]},
        {"k": 2.5},
        {"p": 90},
        {"votes": 1},
        {"class_weight": {}},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must be"):
        FloWPSClassifier(**bad).fit(*cohort())


def test_a_grid_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match="fewer values of k"):
        FloWPSClassifier().fit(*cohort(5000))


def test_importance_is_averaged_over_cells_and_queries_and_a_trimmed_gene_counts_zero():
    (X, y), (queries, _) = cohort(), cohort(5, seed=1)
    queries[:, 2] = 1000
    model = FloWPSClassifier("ridge", k=[20, 30, 39], p=0.99).fit(X, y)
    expected = np.zeros(6)
    for query in queries:
        for m, k in accountable_cells(model):
            genes, rows = window(X, query, m, k)
            expected[genes] += np.abs(scale(X[np.ix_(rows, genes)])).sum(axis=0)
    np.testing.assert_allclose(model.gene_importances(queries), expected / 5 / model.accountable_.sum())
    assert expected[2] == 0


@pytest.mark.parametrize("classifier", [FloWPSClassifier, UntrimmedClassifier])
def test_only_learners_with_a_formula_offer_importances(classifier):
    offered = {name for name in [*LEARNERS, DummyClassifier()] if hasattr(classifier(name), "gene_importances")}
    assert offered == {"bnb", "ridge", "svm_linear", "random_forest", "mlp"}


@pytest.mark.parametrize("definition", DEFINITIONS, ids=lambda definition: definition.name)
def test_every_model_finds_a_clear_signal(definition):
    (X, y), (queries, truth) = cohort(30, genes=4), cohort(60, genes=4, seed=1)
    X.flags.writeable = queries.flags.writeable = False
    model = clone(definition.estimator).set_params(random_state=0).fit(X, y)
    assert roc_auc_score(truth, model.decision_function(queries)) > 0.8
    assert model.score(queries, truth) > 0.7
    if hasattr(model, "gene_importances"):
        assert (model.gene_importances(queries[:5]) > 0).all()


def test_the_untrimmed_twin_gives_the_learners_continuous_score():
    (X, y), (queries, _) = cohort(), cohort(10, seed=1)
    plain = make_pipeline(StandardScaler(), BernoulliNB(fit_prior=False)).fit(X, y).predict_proba(queries)
    np.testing.assert_allclose(expit(UntrimmedClassifier().fit(X, y).decision_function(queries)), plain[:, 1])


def test_noise_looks_predictable_only_if_genes_are_chosen_on_all_samples():
    honest, leaky = [], []
    y = np.arange(60) % 2
    for seed in range(8):
        X = np.random.default_rng(seed).normal(size=(60, 10_000)).astype(np.float32)
        for train, test in StratifiedKFold(5).split(X, y):
            for aucs, rows in ((honest, train), (leaky, np.arange(60))):
                markers = X[:, core_markers(X, rows, y[rows], 30)]
                model = FloWPSClassifier().fit(markers[train], y[train])
                aucs.append(roc_auc_score(y[test], model.decision_function(markers[test])))
    assert np.mean(honest) == pytest.approx(0.5, abs=0.1)
    assert np.mean(leaky) > 0.85


def test_it_can_be_tuned_inside_a_pipeline():
    X, y = cohort(genes=12)
    pipeline = make_pipeline(SelectKBest(k=5), FloWPSClassifier())
    grid = {"flowpsclassifier__learner": [DummyClassifier(), "ridge"], "flowpsclassifier__k": [20]}
    search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=2).fit(X, np.where(y, "yes", "no"))
    assert search.best_params_["flowpsclassifier__learner"] == "ridge"
    assert set(search.predict(X)) == {"yes", "no"}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [FloWPSClassifier(), UntrimmedClassifier()], ids=str)
def test_it_passes_scikit_learns_estimator_checks(estimator):
    check_estimator(estimator, expected_failed_checks={"check_class_weight_classifiers": "takes no weight per class"})
