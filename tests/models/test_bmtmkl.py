import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from drugbench.models.regressors import BMTMKLRegressor
from drugbench.models.regressors.variational import GammaPrior, Posterior
from drugbench.models.regressors.view_kernels import view_kernels


def golden_run(folder, prior, iterations, *, as_in_r):
    """The posterior, and each drug's predictive mean and variance, on the kernels of the R run."""
    X, queries, Y = (pd.read_csv(folder / f"{name}.csv", index_col=0) for name in ("x_train", "x_test", "y_train"))
    table = pd.read_csv(folder / "init.csv", index_col=[0, 1])
    starts = np.array([table.loc[drug].reindex(X.index, fill_value=0).to_numpy().T for drug in Y])
    options = {"slack": 0, "start": (starts[:, 0], starts[:, 1:])} if as_in_r else {"slack": BMTMKLRegressor().slack}

    def kernels(A, B):
        pairs = zip(np.hsplit(A.to_numpy(), 3), np.hsplit(B.to_numpy(), 3), strict=True)
        return np.array([np.exp(-cdist(a, b, "sqeuclidean") / 30) for a, b in pairs])

    posterior = Posterior(kernels(X, X), Y.to_numpy().T, prior, **options)
    for _ in range(iterations):
        posterior.update()
    return posterior, np.hstack([posterior.predict(drug, kernels(queries, X)) for drug in range(3)])


def expected(folder, name, setting):
    return pd.read_csv(folder / f"out_{name}.csv", index_col=0).loc[setting]


def screen(lines=60, drugs=4, seed=0):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(lines + 40, 3))
    X = 7 + factors @ rng.normal(size=(3, 50)) + rng.normal(size=(lines + 40, 50))
    Y = 6 + factors[:, :1] + rng.normal(0, 0.4, (lines + 40, drugs))
    return X[:lines], Y[:lines], X[lines:], Y[lines:, 0]


@pytest.mark.parametrize(
    ("setting", "alpha", "beta", "iterations"),
    [
        ("default_1iter", 1, 1, 1),
        ("default", 1, 1, 200),
        ("small_sample", 1e-10, 1e-10, 200),
        ("sparse", 1e-10, 1e10, 200),
    ],
)
def test_matches_the_r_code_from_its_start(golden, setting, alpha, beta, iterations):
    folder = golden / "bmtmkl"
    posterior, (mean, variance) = golden_run(folder, GammaPrior(alpha, beta), iterations, as_in_r=True)
    assert mean == pytest.approx(expected(folder, "pred", setting)["mean"].to_numpy(), abs=1e-8)
    assert variance == pytest.approx(expected(folder, "pred", setting)["variance"].to_numpy(), rel=1e-8)
    assert posterior.w == pytest.approx(expected(folder, "weights", setting).value.to_numpy()[:-1], abs=1e-8)
    assert posterior.a[posterior.measured] == pytest.approx(expected(folder, "a", setting).a.to_numpy(), abs=1e-8)


def test_the_default_start_and_slack_reach_the_answer_of_the_r_code(golden):
    _, (mean, _) = golden_run(golden / "bmtmkl", GammaPrior(1, 1), 200, as_in_r=False)
    assert mean == pytest.approx(expected(golden / "bmtmkl", "pred", "default")["mean"].to_numpy(), abs=5e-3)


def test_predicts_the_first_drug_on_its_own_scale_despite_gaps():
    X, Y, queries, truth = screen()
    Y[:, 1:] *= -100
    Y[np.random.default_rng(1).random(Y.shape) < 0.2] = np.nan
    assert np.mean((BMTMKLRegressor().fit(X, Y).predict(queries) - truth) ** 2) < 0.5 * truth.var()


def test_empty_and_constant_drugs_are_left_out():
    X, Y, queries, _ = screen()
    padded = np.c_[Y[:, 0], np.full(60, np.nan), np.full(60, 5.0)]
    alone = BMTMKLRegressor().fit(X, Y[:, 0]).predict(queries)
    assert BMTMKLRegressor().fit(X, padded).predict(queries) == pytest.approx(alone)


def test_a_first_drug_without_responses_is_refused():
    X, Y, _, _ = screen()
    Y[1:, 0] = np.nan
    with pytest.raises(ValueError, match="first drug"):
        BMTMKLRegressor().fit(X, Y)


def test_training_stops_once_converged():
    X, Y, queries, _ = screen(lines=20)
    early, full = BMTMKLRegressor(max_iter=2000).fit(X, Y), BMTMKLRegressor(tol=0, max_iter=2000).fit(X, Y)
    assert early.n_iter_ < full.n_iter_
    assert early.predict(queries) == pytest.approx(full.predict(queries), abs=5e-3)


@pytest.mark.parametrize("alpha", [1e-10, 1e-5, 1, 1e5, 1e10])
@pytest.mark.parametrize("beta", [1e-10, 1e-5, 1, 1e5, 1e10])
def test_the_shortcuts_change_little_under_any_prior_of_kims_grid(alpha, beta):
    X, Y, queries, _ = screen(drugs=2)
    X[1] = X[0]
    fast, exact = (BMTMKLRegressor(alpha=alpha, beta=beta, **more).fit(X, Y) for more in ({}, {"slack": 0, "tol": 0}))
    assert fast.predict(queries) == pytest.approx(exact.predict(queries), abs=5e-3)


def test_each_view_gives_its_own_kernels():
    rng = np.random.default_rng(0)
    genes, mutations, copies = rng.normal(7, 2, (25, 30)), rng.random((25, 6)) < 0.2, rng.normal(size=(25, 4))
    X = np.hstack([genes, mutations, copies])

    def gaussian(table):
        z = table / table[:20].std(axis=0, ddof=1)
        return [np.exp(-cdist(z[20:], z[:20], "sqeuclidean") / (2 * s * z.shape[1])) for s in (0.25, 1, 4)]

    plain = [*gaussian(genes), 1 - cdist(mutations[20:], mutations[:20], "jaccard"), *gaussian(copies)]
    assert view_kernels(X[:20], X[20:], (6, 4)) == pytest.approx(np.array(plain))


def test_views_wider_than_the_data_are_refused():
    X, Y, _, _ = screen()
    with pytest.raises(ValueError, match="views"):
        BMTMKLRegressor(views=(20, 30)).fit(X, Y)


def test_learns_from_a_view_when_the_genes_say_nothing():
    rng = np.random.default_rng(0)
    genes, mutations = rng.normal(size=(120, 200)), rng.random((120, 3)) < 0.4
    X, y = np.hstack([genes, mutations]), 2 * mutations[:, 0] + rng.normal(0, 0.3, 120)
    assert BMTMKLRegressor(views=(3,)).fit(X[:80], y[:80]).score(X[80:], y[80:]) > 0.7
