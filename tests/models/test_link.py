import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from drugbench.models.link import DEFINITIONS, LinkPredictionRegressor, estimator
from drugbench.models.link.leverage import leverage_scores, top_columns
from drugbench.models.regressors import svr
from drugbench.models.sharing import sharing


def screen(lines, genes, tumours=8, seed=0):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(lines + tumours, 5))
    X = 7 + factors @ rng.normal(size=(5, genes)) / 2 + rng.normal(size=(lines + tumours, genes))
    return X[:lines], factors[:lines, 0] + rng.normal(6, 0.5, lines), X[lines:]


def plain_ridge(X, y, queries):
    mean, length, centred = X.mean(axis=0), X.std(axis=0) * np.sqrt(len(X)), y - y.mean()
    u, d, vt = np.linalg.svd((X - mean) / length, full_matrices=False)
    t, candidates = centred @ u, []
    for r in range(1, np.argmax(np.cumsum(d**2) >= 0.9 * np.sum(d**2)) + 2):
        k = r * (centred @ centred - t[:r] @ t[:r]) / (len(y) - r) / np.sum((t[:r] / d[:r]) ** 2)
        candidates.append((abs(np.sum((d**2 / (d**2 + k)) ** 2) - r), k))
    return (queries - mean) / length @ vt.T @ (d * t / (d**2 + min(candidates)[1])) + y.mean()


def plain_svr(kernel, X, y, queries):
    mean, deviation = X.mean(axis=0), X.std(axis=0, ddof=1)
    model = SVR(kernel=kernel, degree=5, gamma="auto").fit((X - mean) / deviation, (y - y.mean()) / y.std(ddof=1))
    return model.predict((queries - mean) / deviation) * y.std(ddof=1) + y.mean()


def plain_link_prediction(X, y, tumours):
    """All six variants, step by step on the doubled features."""
    G, H = (np.hstack([M, M + 0.3 * (M[cdist(M, M).argsort()[:, 1]] - M)]) for M in (X, tumours))
    w = cdist(G, H).min(axis=1)
    near, far = ([i for i in np.argsort(w) if side * w[i] <= side * np.median(w)] for side in (1, -1))
    errors = [np.mean((plain_ridge(G[a], y[a], G[b]) - y[b]) ** 2) for a, b in ((near, far), (far, near))]
    S = near if errors[0] >= errors[1] else far
    for _ in range(5):
        U = [i for i in range(len(G)) if i not in S]
        S.append(U[np.var([plain_svr(k, G[S], y[S], G[U]) for k in ("linear", "poly", "sigmoid")], axis=0).argmax()])
    _, d, vt = np.linalg.svd(G[S], full_matrices=False)
    leverage = (vt[: max(1, np.sum(np.cumsum(d) < 0.8 * d.sum()))] ** 2).sum(axis=0)
    predictions = {}
    for name, columns in (("a1", slice(None)), ("a2", leverage > np.median(leverage))):
        job = G[S][:, columns], y[S], H[:, columns]
        predictions[f"link_{name}_ridge"] = plain_ridge(*job)
        predictions |= {f"link_{name}_svr_{kernel}": plain_svr(kernel, *job) for kernel in ("linear", "sigmoid")}
    return predictions


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("lines", "genes"), [(41, 300), (60, 40), (70, 8)])
def test_all_variants_match_a_plain_implementation(lines, genes, seed, monkeypatch):
    monkeypatch.setattr(svr, "NARROW", 0)  # LIBSVM on both sides, since two solvers stop at different points.
    X, y, tumours = screen(lines, genes, seed=seed)
    expected = plain_link_prediction(X, y, tumours)
    with sharing():
        for definition in DEFINITIONS:
            predictions = clone(definition.estimator).fit(X, y).predict(tumours)
            assert predictions == pytest.approx(expected[definition.name], abs=1e-6), definition.name


@pytest.mark.parametrize(
    ("lines", "kept"),
    {482: 246, 478: 244, 473: 242, 468: 239, 463: 237, 280: 145, 278: 144, 275: 143, 272: 141, 269: 140}.items(),
)
def test_filtering_keeps_the_published_training_sizes(lines, kept):
    X, y, tumours = screen(lines, 400)
    assert LinkPredictionRegressor().fit(X, y).training_size(tumours) == kept


def test_a_tiny_training_set_is_kept_whole():
    X, y, tumours = screen(5, 20)
    assert LinkPredictionRegressor().fit(X, y).training_size(tumours) == 5


def test_leverage_matches_rcur(golden):
    X = pd.read_csv(golden / "cur" / "x.csv", index_col=0)
    expected = pd.read_csv(golden / "cur" / "out_leverage.csv")
    scores = leverage_scores(X.to_numpy())
    assert scores == pytest.approx(expected.default_rank.to_numpy(), abs=1e-10)
    assert leverage_scores(X.to_numpy(), rank=5) == pytest.approx(expected.rank5.to_numpy(), abs=1e-10)
    assert list(X.columns[top_columns(scores, 40)]) == list(pd.read_csv(golden / "cur" / "out_top40.csv").gene)


def test_variants_of_one_split_filter_once_and_agree_with_lone_runs(monkeypatch):
    X, y, tumours = screen(30, 50)
    alone = [clone(definition.estimator).fit(X, y).predict(tumours) for definition in DEFINITIONS]
    calls, filter_links = [], estimator.filter_links
    monkeypatch.setattr(estimator, "filter_links", lambda *job: calls.append(job) or filter_links(*job))
    with sharing():
        models = [clone(definition.estimator).fit(X, y) for definition in DEFINITIONS]
        assert np.array_equal([model.predict(tumours) for model in models], alone)
        assert models[0].training_size(tumours) == 20
        assert len(calls) == 1
        LinkPredictionRegressor().fit(X, y[::-1]).predict(tumours)
        assert len(calls) == 2


def test_a_single_test_sample_is_refused():
    X, y, tumours = screen(20, 10)
    with pytest.raises(ValueError, match="at least 2 test samples"):
        LinkPredictionRegressor().fit(X, y).predict(tumours[:1])


@pytest.mark.parametrize(
    "parameters", [{"algorithm": "b"}, {"learner": "knn"}, {"step": 2}, {"additions": 1.5}, {"column_fraction": 0}]
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        LinkPredictionRegressor(**parameters).fit(*screen(20, 10)[:2])


def test_is_tuned_inside_a_pipeline():
    X, y, _ = screen(90, 60)
    pipeline = make_pipeline(StandardScaler(), LinkPredictionRegressor())
    search = GridSearchCV(pipeline, {"linkpredictionregressor__algorithm": ["a1", "a2"]}, cv=3, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.4


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("algorithm", ["a1", "a2"])
def test_passes_the_checks_of_scikit_learn(algorithm):
    exempt = {"check_methods_subset_invariance": "a prediction depends on the cohort, by design"}
    results = check_estimator(LinkPredictionRegressor(algorithm), expected_failed_checks=exempt, on_fail=None)
    assert [(result["check_name"], result["exception"]) for result in results if result["status"] == "failed"] == []
