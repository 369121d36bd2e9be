import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from drugbench.models.classifiers import DEFINITIONS, KIMS_FIVE
from drugbench.models.classifiers.logistic import ElasticNetLogistic
from drugbench.models.scoring import midpoint, scores

MODELS = {definition.name: definition.estimator for definition in DEFINITIONS[len(KIMS_FIVE) :]}


def screen(n):
    y = (np.arange(n) % 5 == 0).astype(int)
    X = np.random.default_rng(n).normal(size=(n, 30))
    X[:, :4] += 1.2 * y[:, None]
    return X, y


def test_logistic_without_lasso_matches_scikit_learn():
    X, y = screen(100)
    plain = LogisticRegression(C=1 / (0.1 * len(y)), class_weight="balanced", tol=1e-9).fit(X, y)
    model = ElasticNetLogistic(alpha=0.1, l1_ratio=0).fit(X, y)
    assert scores(model, X) == pytest.approx(plain.decision_function(X), abs=2e-3)


def test_logistic_meets_the_optimality_conditions_of_the_elastic_net():
    X, y = screen(100)
    model = ElasticNetLogistic(alpha=0.1, l1_ratio=0.7).fit(X, y)
    errors = (y - expit(scores(model, X))) / np.where(y, 40, 160)
    pull, used = errors @ X - 0.03 * model.coef_, model.coef_ != 0
    assert 4 <= used.sum() < 20
    assert pull[used] == pytest.approx(0.07 * np.sign(model.coef_[used]), abs=1e-4)
    assert np.abs(pull[~used]).max() <= 0.07
    assert errors.sum() == pytest.approx(0, abs=1e-4)


def test_logistic_passes_the_estimator_checks():
    check_estimator(ElasticNetLogistic(), on_skip=None)


def test_boosting_weighs_the_classes_evenly():
    y = screen(500)[1]
    model = clone(MODELS["gradient_boosting"]).set_params(random_state=0).fit(np.zeros((500, 1)), y)
    assert scores(model, np.zeros((1, 1))) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("name", MODELS)
def test_a_rare_class_is_found(name):
    model, (queries, truth) = clone(MODELS[name]), screen(500)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    calls = scores(model.fit(*screen(200)), queries) > midpoint(model)
    assert min(calls[truth == 1].mean(), 1 - calls[truth == 0].mean()) > 0.6


@pytest.mark.parametrize(("name", "key"), [("logistic", "alpha"), ("gradient_boosting", "n_estimators")])
def test_a_bad_parameter_is_named_before_the_data_is_read(name, key):
    with pytest.raises(ValueError, match=key):
        clone(MODELS[name]).set_params(**{key: -1}).fit(None, None)
