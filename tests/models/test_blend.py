import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.preprocessing import KernelCenterer
from sklearn.utils.estimator_checks import check_estimator

from drugbench import BlendClassifier
from drugbench.models.blend.classifier import calibrate, stack
from drugbench.models.blend.members import fit_members
from drugbench.models.blend.targets import completed, targets_of
from drugbench.models.scoring import midpoint, scores


def screen(n=150, genes=400, seed=0):
    """Expression of n + 1,000 lines, driven by a few programmes, and the part of the response that it explains."""
    rng = np.random.default_rng(seed)
    programmes = rng.normal(size=(n + 1000, 20))
    X = programmes @ rng.normal(size=(20, genes)) / 4 + rng.normal(size=(n + 1000, genes))
    return rng, X, programmes[:, 0]


def classes(response):
    return np.select([response > 0.3, response < -0.3], [1, 0], -1)


def auc(model, queries, truth):
    return roc_auc_score(truth > 0, scores(model, queries))


def test_passes_the_estimator_checks():
    check_estimator(BlendClassifier(), on_skip=None)


def test_the_member_on_all_genes_is_kernel_ridge_on_pareto_scaled_genes():
    rng, X, _ = screen(genes=30)
    X = X[:60] * rng.uniform(0.2, 3, 30) + 5
    targets, points = rng.normal(size=(50, 2)) + 3, X / np.sqrt(X[:50].std(axis=0))
    distances = cdist(points, points[:50], "sqeuclidean")
    kernel = np.exp(-distances / distances[:50].mean())
    kernel = KernelCenterer().fit(kernel[:50]).transform(kernel)
    plain = KernelRidge(kernel="precomputed", alpha=0.5 * kernel.diagonal().mean())
    expected = plain.fit(kernel[:50], targets - targets.mean(axis=0)).predict(kernel[50:])
    assert fit_members(X[:50], targets, np.arange(50) % 5, ())[0].predict(X[50:]) == pytest.approx(expected)


def test_no_member_predicts_an_inner_fold_from_its_own_targets():
    rng, X, _ = screen()
    targets, folds = rng.normal(size=(60, 2)), np.arange(60) % 5
    changed = np.where(folds[:, None] == 2, 9 - targets, targets)
    for one, other in zip(*(fit_members(X[:60], t, folds, (20,)) for t in (targets, changed)), strict=True):
        assert other.out_of_fold[folds == 2] == pytest.approx(one.out_of_fold[folds == 2])
        assert other.out_of_fold[folds != 2] != pytest.approx(one.out_of_fold[folds != 2])


def test_gaps_are_filled_with_their_conditional_means():
    rng = np.random.default_rng(0)
    covariance = np.array([[1, 0.8, 0.5], [0.8, 1, 0.2], [0.5, 0.2, 1]])
    whole = rng.multivariate_normal(np.zeros(3), covariance, 20_000)
    gappy = whole.copy()
    gappy[:3000, 0] = gappy[3000:6000, :2] = np.nan
    filled = completed(gappy)
    assert filled[:3000, 0] == pytest.approx(
        whole[:3000, 1:] @ np.linalg.solve(covariance[1:, 1:], [0.8, 0.5]), abs=0.1
    )
    assert filled[3000:6000, :2] == pytest.approx(whole[3000:6000, 2:] * [0.5, 0.2], abs=0.1)
    assert np.array_equal(filled[6000:], whole[6000:])


def test_units_and_responses_that_never_vary_do_not_matter():
    responses = np.random.default_rng(0).normal(size=(40, 2)).cumsum(axis=1)
    padded = np.column_stack([responses * [3, 0.1] + 7, np.full(40, 0.1), np.full(40, np.nan)])
    assert targets_of(padded) == pytest.approx(targets_of(responses))


def test_lines_screened_only_with_a_related_drug_help():
    rng, X, truth = screen(250)
    responses = truth[:250, None] + 0.5 * rng.normal(size=(250, 2))
    responses[40:, 0] = np.nan
    y = classes(responses[:, 0])
    alone, helped = (BlendClassifier().fit(X[:250], y, responses[:, :width]) for width in (1, 2))
    assert auc(helped, X[250:], truth[250:]) > auc(alone, X[250:], truth[250:]) + 0.03


def test_cleaner_measures_help_a_noisy_one():
    rng, X, truth = screen(300)
    responses = truth[:300, None] + rng.normal(size=(300, 6)) * [2, 0.3, 0.3, 0.3, 0.3, 0.3]
    y = classes(responses[:, 0])
    alone, helped = (BlendClassifier().fit(X[:300], y, responses[:, :width]) for width in (1, 6))
    assert auc(helped, X[300:], truth[300:]) > auc(alone, X[300:], truth[300:]) + 0.02


def test_one_marker_is_found_among_thousands_of_genes():
    X = np.random.default_rng(0).normal(size=(300, 3000))
    assert auc(BlendClassifier().fit(X[:80], X[:80, 7] > 0), X[80:], X[80:, 7]) > 0.95


@pytest.mark.parametrize("driver", ["mutation", "copy number"])
def test_a_further_table_counts_when_it_drives_the_response(driver):
    rng, X, _ = screen()
    mutations, copies = rng.random((len(X), 30)) < 0.3, rng.normal(size=(len(X), 25))
    truth = 2.0 * mutations[:, 3] - 1 if driver == "mutation" else copies.sum(axis=1) / 5
    response, X = truth[:150] + 0.3 * rng.normal(size=150), np.hstack([X, mutations, copies])
    model = BlendClassifier(views=(30, 25)).fit(X[:150], classes(response), response)
    assert auc(model, X[150:], truth[150:]) > 0.9
    if driver == "copy number":
        assert model.weights_[4].sum() > 3 * model.weights_[3].sum()


def test_probabilities_are_calibrated_and_the_midpoint_suits_a_rare_class():
    rng, X, truth = screen(400)
    y = (truth + rng.normal(size=len(truth)) > 1.2).astype(int)
    model = BlendClassifier().fit(X[:400], y[:400])
    probability, calls, y = scores(model, X[400:]), model.predict(X[400:]), y[400:]
    for quarter in np.split(probability.argsort(), 4):
        assert probability[quarter].mean() == pytest.approx(y[quarter].mean(), abs=0.08)
    assert np.array_equal(calls, probability > midpoint(model))
    assert balanced_accuracy_score(y, calls) > balanced_accuracy_score(y, probability > 0.5) + 0.03


def test_noise_gives_no_confident_probabilities():
    X = np.random.default_rng(0).normal(size=(400, 2000))
    assert np.abs(scores(BlendClassifier().fit(X[:100], np.arange(100) % 2), X[100:]) - 0.5).mean() < 0.08


def test_one_group_leaves_no_inner_fold():
    with pytest.raises(ValueError, match="two groups"):
        BlendClassifier().fit(np.eye(4), [0, 1, 0, 1], groups=["p"] * 4)


def test_calibration_is_logistic_regression_that_never_flips_the_ranking():
    rng = np.random.default_rng(0)
    score = 4 + 0.2 * rng.normal(size=80)
    y = (score + 0.2 * rng.normal(size=80) > 4.1).astype(int)
    standardized = (score[:, None] - score.mean()) / score.std()
    slope, intercept = calibrate(score, y)
    expected = LogisticRegression(tol=1e-9).fit(standardized, y).decision_function(standardized)
    assert slope * score + intercept == pytest.approx(expected, abs=1e-4)
    assert calibrate(score, 1 - y)[0] > 0


def test_the_stack_leaves_its_prior_only_on_evidence():
    predictions = np.random.default_rng(0).normal(size=(20_000, 3, 2))
    prior = np.array([[0.5, 0], [0.25, 0], [0.25, 0]])
    assert stack(predictions, predictions[:, 1, 1]).ravel() == pytest.approx([0, 0, 0, 1, 0, 0], abs=0.01)
    assert stack(predictions[:5] / 10, predictions[:5, 1, 1] / 10) == pytest.approx(prior, abs=0.01)
    assert stack(predictions, -predictions.sum(axis=(1, 2))) == pytest.approx(prior)


def test_a_score_does_not_depend_on_the_other_queries():
    _, X, truth = screen()
    model = BlendClassifier().fit(X[:60], classes(truth[:60]))
    assert scores(model, np.vstack([X[60], 5 + X[61:70]]))[0] == pytest.approx(scores(model, X[60:61])[0], abs=1e-12)


def test_without_responses_samples_of_no_class_are_left_out():
    _, X, truth = screen()
    y = classes(truth[:60])
    expected = scores(BlendClassifier().fit(X[:60][y >= 0], y[y >= 0]), X[60:70])
    assert scores(BlendClassifier().fit(X[:60], y), X[60:70]) == pytest.approx(expected)


@pytest.mark.parametrize("X", [np.ones((6, 4)), np.eye(2)])
def test_identical_or_very_few_samples_still_give_probabilities(X):
    assert scores(BlendClassifier().fit(X, np.arange(len(X)) % 2), X).mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("views", "y", "responses", "message"),
    [
        ((0,), [0, 1, 0, 1], None, "views"),
        ((3, 1), [0, 1, 0, 1], None, "do not fit"),
        ((), [-1, 1, -1, 1], [1, 2, 3, 4], "1 class"),
        ((), [0, 1, 0, 1], [1, 2, 3], "inconsistent numbers"),
        ((), [0, 1, 0, 1], [1, 2, np.nan, 4], "needs a value"),
        ((), [0, 1, 0, 1], [2, 2, 2, 2], "two different values"),
    ],
)
def test_bad_input_is_named(views, y, responses, message):
    with pytest.raises(ValueError, match=message):
        BlendClassifier(views=views).fit(np.eye(4), y, responses)
