"""Each compiled learner against the scikit-learn estimator that defines it."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.preprocessing import StandardScaler, scale

from drugbench.models.flowps.learners import LEARNERS, WIDE
from drugbench.models.flowps.windows import neighbourhoods
from drugbench.models.solvers.local import mlp

SIZES = np.array([32, 33, 34, 50, 72])


def surroundings(count, *, samples=72, genes=15, ties=False):
    """Neighbourhoods in cohorts of correlated, weakly predictive genes. With ties they are low read counts."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        y = (rng.random(samples + 1) < 0.4).astype(float)
        X = rng.normal(size=(genes, samples + 1)) + 0.5 * rng.normal(size=samples + 1) + rng.random((genes, 1)) * y
        X = rng.poisson(np.exp(X / 2 + 1)).astype(float) if ties else X * rng.uniform(0.5, 2, (genes, 1)) + 8
        yield next(neighbourhoods(X[:, 1:], y[1:], X[:, 0], np.array([0])))[1]


def reference(learner, near, sizes, **settings):
    """scikit-learn's prediction from each window, and its importances summed over them."""
    predictions, importances = [], 0
    for k in sizes:
        scaler = StandardScaler().fit(near.values[:, :k].T)
        window, query = scaler.transform(near.values[:, :k].T), scaler.transform([near.query])
        model = learner.estimator().set_params(**settings).fit(window, near.labels[:k])
        if hasattr(model, "predict_proba"):
            predictions.append(model.predict_proba(query)[0, 1])
        elif hasattr(model, "decision_function"):
            predictions.append(expit(model.decision_function(query)[0]))
        else:
            predictions.append(model.predict(query)[0])
        importances += learner.importance(model) if hasattr(learner, "importance") else 0
    return 100 * np.array(predictions), importances


@pytest.mark.parametrize("shape", [{}, {"ties": True}, {"genes": 2}, {"genes": 90}], ids=str)
@pytest.mark.parametrize(
    ("name", "class_weight", "settings", "tolerance"),
    [
        ("bnb", None, {}, 1e-8),
        ("ridge", None, {}, 1e-8),
        ("svm_linear", None, {"tol": 1e-10, "max_iter": 100_000}, 1e-3),
        ("svm_linear", "balanced", {"tol": 1e-10, "max_iter": 100_000}, 1e-3),
        ("svm_cubic", None, {"tol": 1e-6}, 0.2),
        ("svm_cubic", "balanced", {"tol": 1e-6}, 0.2),
    ],
)
def test_a_deterministic_learner_gives_scikit_learns_answers(name, class_weight, settings, tolerance, shape):
    learner = LEARNERS[name](class_weight, 0)
    for near in surroundings(3, **shape):
        predictions, importances = reference(learner, near, SIZES, **settings)
        np.testing.assert_allclose(learner.sweep(near, SIZES), predictions, atol=tolerance)
        if hasattr(learner, "importance"):
            np.testing.assert_allclose(learner.summed_importance(near, SIZES), importances, atol=tolerance)


@pytest.mark.parametrize("name", ["ridge", "svm_linear"])
def test_very_many_genes_give_the_same_answers(name):
    learner, near = LEARNERS[name]("balanced", 0), next(surroundings(1, genes=2 * WIDE))
    predictions, importances = reference(learner, near, SIZES)
    np.testing.assert_allclose(learner.sweep(near, SIZES), predictions, atol=1e-2)
    np.testing.assert_allclose(learner.summed_importance(near, SIZES), importances, atol=1e-3)


@pytest.mark.parametrize("name", ["bnb", "ridge", "svm_linear", "svm_cubic"])
def test_a_gene_that_is_constant_in_the_window_is_left_unscaled(name):
    learner, near = LEARNERS[name]("balanced", 0), next(surroundings(1))
    near.values[3, :40] = 0
    np.testing.assert_allclose(learner.sweep(near, SIZES), reference(learner, near, SIZES)[0], atol=0.2)


@pytest.mark.parametrize("name", LEARNERS)
def test_identical_samples_of_both_classes_give_no_opinion(name):
    learner, near = LEARNERS[name]("balanced", 0), next(surroundings(1))
    near.values[:], near.query[:], near.labels[:] = 0, 0, np.arange(72) % 2
    assert learner.sweep(near, np.array([32]))[0] == pytest.approx(learner.midpoint, abs=1)


@pytest.mark.parametrize("ties", [False, True])
def test_adaboost_gives_scikit_learns_answer_wherever_its_seed_does_not_matter(ties):
    compared = 0
    for near in surroundings(6, genes=6, ties=ties):
        # Its trees work in float32, where a query midway between two read counts could fall on either side.
        near.query[:] += 0.01
        answers = [reference(LEARNERS["adaboost"](None, seed), near, [60])[0][0] for seed in range(3)]
        ours = LEARNERS["adaboost"](None, 0).sweep(near, np.array([60]))[0]
        if np.ptp(answers) < 1e-9:
            compared += 1
            assert ours == pytest.approx(answers[0])
    assert compared >= 3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_from_the_same_starting_weights_the_perceptron_ends_where_scikit_learns_does():
    near = next(surroundings(1))
    window, labels = scale(near.values.T), near.labels
    start = mlp._glorot(window.shape[1], 0)[:, : mlp.UNITS].astype(float)
    model = LEARNERS["mlp"](None, 0).estimator().set_params(warm_start=True).fit(window, labels)
    model.coefs_, model.intercepts_ = [start[:-3], start[-2][:, None]], [start[-3], start[-1, :1]]
    model.set_params(n_iter_no_change=1000).fit(window, labels)
    network = mlp._train(np.c_[window, np.ones(len(window))].astype("f", order="C"), labels.astype("f"), 0)
    np.testing.assert_allclose(network[:-3, : mlp.UNITS], model.coefs_[0], atol=5e-3)
    np.testing.assert_allclose(network[-2, : mlp.UNITS], model.coefs_[1].ravel(), atol=5e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("name", "class_weight", "k", "ties"),
    [
        ("random_forest", "balanced", 45, False),
        ("random_forest", None, 45, True),
        ("mlp", None, 45, False),
        ("mlp", None, 210, False),
    ],
)
def test_a_random_learner_agrees_with_scikit_learn_as_it_does_with_itself(name, class_weight, k, ties):
    sizes, between, with_itself = np.array([k]), np.zeros(2), np.zeros(2)
    for index, near in enumerate(surroundings(6, samples=k + 20, ties=ties)):
        learners = [LEARNERS[name](class_weight, 100 * index + seed) for seed in range(20)]
        ours = np.array([np.r_[each.sweep(near, sizes), each.summed_importance(near, sizes)] for each in learners])
        theirs = np.array([np.concatenate(reference(each, near, sizes)) for each in learners[:5]])
        # Mean square differences between two runs: of the prediction, and of the importances together.
        between += np.add.reduceat(np.mean((ours[:, None] - theirs) ** 2, axis=(0, 1)), [0, 1])
        with_itself += np.add.reduceat(2 * theirs.var(axis=0, ddof=1), [0, 1])
    # Both ratios would be 1 with endless seeds. The margins are for so few.
    assert between[0] / with_itself[0] < 1.6
    assert between[1] / with_itself[1] < 1.2
