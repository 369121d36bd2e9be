import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata, zscore

from drugbench.errors import InputError
from drugbench.models.harmonize import METHODS, MIN_COHORT, NEEDS_COHORT, harmonize
from drugbench.models.harmonize.batches import combat
from drugbench.models.harmonize.shambhala import Shambhala, _leading_components, gene_clusters
from drugbench.models.solvers.cublock import cublock

PER_SAMPLE = [method for method in METHODS if method not in NEEDS_COHORT]


@pytest.fixture
def platforms():
    """Training data, and a cohort measured on a platform with another response curve."""
    rng = np.random.default_rng(0)
    X = rng.uniform(4, 12, 900) + rng.normal(0, 0.6, (32, 900))
    return X[:20], 0.1 * X[20:] ** 2 + 5


def plain_cublock(values, clusters):
    rounds = np.full(clusters.shape, np.nan)
    for labels, shaped in zip(clusters, rounds, strict=True):
        for label in set(labels):
            genes = np.flatnonzero(labels == label)
            if len(genes) <= 100 or not np.ptp(values[genes]):
                continue
            genes = genes[np.argsort(values[genes], kind="stable")]
            z, t = zscore(values[genes], ddof=1), np.linspace(-1, 1, len(genes))
            central = abs(t[abs(z + 1).argmin() : abs(z - 1).argmin() + 1])
            power = next((q for q in range(3, 22, 2) if np.mean(central**q) < 0.1), 21)
            v = np.polyval(np.linalg.lstsq(np.vander(z, 4), t**power, rcond=1e-9)[0], z)
            falls, rises = np.flatnonzero(np.diff(v) < 0), np.flatnonzero(np.diff(v) > 0)
            if len(falls):
                a, b, u, w = falls[0], falls[-1] + 1, rises[0], rises[-1] + 1
                if v[u] != v[0] or v[w] != v[-1]:
                    v[:u], v[w:] = v[u], v[w]
                elif len(v) - b <= a + 1:
                    v = np.r_[v[:a], np.full(b + 1 - a, v[a]), v[b + 1 :] + v[a] - v[b]]
                else:
                    v = np.r_[v[:a] - v[a] + v[b], np.full(b + 1 - a, v[b]), v[b + 1 :]]
            shaped[genes] = v
    return pd.DataFrame(rounds).mean().fillna(0).to_numpy()


@pytest.mark.parametrize(
    ("name", "samples", "keep_train"),
    [("default", 42, False), ("ref_train", 42, True), ("single_test_sample", 31, False)],
)
def test_combat_matches_sva(golden, name, samples, keep_train):
    X, expected = (
        pd.read_csv(golden / "combat" / f"{f}.csv", index_col=0).to_numpy().T for f in ("expr", f"out_{name}")
    )
    assert np.vstack(combat(X[:30], X[30:samples], keep_train=keep_train)) == pytest.approx(expected, abs=1e-9)


def test_combat_copes_with_data_that_are_already_z_scores(platforms):
    scored = harmonize("zscore", *platforms)
    assert np.vstack(harmonize("combat", *scored)) == pytest.approx(np.vstack(scored), rel=0.05, abs=1e-9)


def test_zscore_standardises_each_data_set_and_zeroes_constant_genes(platforms):
    train, cohort = platforms
    cohort[:, 0] = 0.1
    new_train, new_cohort = harmonize("zscore", train, cohort)
    assert new_train == pytest.approx(zscore(train, ddof=1))
    assert new_cohort == pytest.approx(np.c_[np.zeros(12), zscore(cohort[:, 1:], ddof=1)])


def test_rank_matches_scipy_with_ties(platforms):
    tied = [data.round() for data in platforms]
    assert np.vstack(harmonize("rank", *tied)) == pytest.approx(rankdata(np.vstack(tied), axis=1) / 900)


def test_quantile_maps_onto_the_mean_training_distribution():
    train, cohort = harmonize("quantile", np.array([[1, 5, 3], [9, 3, 5]]), np.array([[70, 20, 30], [0, 0, 8]]))
    assert train.tolist() == [[2, 7, 4], [7, 2, 4]]
    assert cohort.tolist() == [[7, 2, 4], [3, 3, 7]]


@pytest.mark.parametrize("method", PER_SAMPLE)
def test_a_sample_is_harmonised_alike_in_any_company(platforms, method):
    train, cohort = platforms
    together, alone = harmonize(method, train, cohort), harmonize(method, train, cohort[3:4])
    assert np.array_equal(together[0], alone[0])
    assert np.array_equal(together[1][3:4], alone[1])


@pytest.mark.parametrize("method", [method for method in METHODS if method != "none"])
def test_the_difference_between_platforms_goes_and_that_between_samples_stays(platforms, method):
    train, cohort = harmonize(method, *platforms)
    assert np.median(abs(train.mean(axis=0) - cohort.mean(axis=0)) / train.std(axis=0)) < 0.5
    assert np.median(np.mean(zscore(cohort) * zscore(platforms[1]), axis=0)) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_read_only_float32_gives_the_same_as_float64(platforms, method):
    single = [np.asfortranarray(data, dtype=np.float32) for data in platforms]
    double = [data.astype(np.float64, order="C") for data in single]
    for data in (*single, *double):
        data.flags.writeable = False
    assert np.array_equal(np.vstack(harmonize(method, *single)), np.vstack(harmonize(method, *double)))


@pytest.mark.parametrize("method", NEEDS_COHORT)
def test_a_small_cohort_is_offered_the_per_sample_methods(platforms, method):
    train, cohort = platforms
    assert len(harmonize(method, train, cohort[:MIN_COHORT])[1]) == MIN_COHORT
    with pytest.raises(InputError, match="`rank`, `shambhala`, or `quantile`"):
        harmonize(method, train, cohort[: MIN_COHORT - 1])


@pytest.mark.parametrize(
    ("method", "genes", "options", "message"),
    [
        ("combot", 900, {}, "combat"),
        ("combat", 1, {}, "2 genes that vary"),
        ("shambhala", 500, {}, "more than 500 genes"),
        ("shambhala", 900, {"reference": np.ones((1, 900))}, "reference set"),
    ],
)
def test_what_cannot_work_is_refused(platforms, method, genes, options, message):
    with pytest.raises(InputError, match=message):
        harmonize(method, *(data[:, :genes] for data in platforms), **options)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=900),
        lambda rng: rng.uniform(size=900),
        lambda rng: rng.beta(1, 1.5, 900),
        lambda rng: rng.beta(1.5, 1, 900),
        lambda rng: rng.standard_t(2, 900),
        lambda rng: rng.lognormal(size=900),
        lambda rng: rng.poisson(0.3, 900).clip(max=2).astype(float),
        lambda rng: np.ones(900),
    ],
)
def test_cublock_matches_a_plain_implementation(draw):
    rng = np.random.default_rng(0)
    values = np.sort(draw(rng))
    clusters = rng.choice(5, (4, 900), p=[0.4, 0.25, 0.2, 0.11, 0.04]).astype(np.uint8)
    assert cublock(values, clusters) == pytest.approx(plain_cublock(values, clusters), abs=1e-9)


def test_shambhala_matches_its_steps_on_given_sets(platforms):
    train, cohort = platforms
    P, Q = train[:8], 2 * train[8:]
    clusters = Shambhala(P, Q, seed=3).clusters
    normalised = np.sort(np.vstack([P, cohort[0]])).mean(axis=0)[cohort[0].argsort().argsort()]
    natural = np.log(2**Q)
    linear = np.exp(natural.mean(0) + natural.std(0, ddof=1) * np.log(2) * plain_cublock(normalised, clusters))
    _, result = harmonize("shambhala", train, cohort, calibration=P, reference=Q, seed=3)
    assert result[0] == pytest.approx(np.log2(linear), abs=1e-9)


def test_gene_clusters_survive_the_reduction_to_components():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(5), 120)
    calibration = rng.normal(0, 3, (80, 5))[:, groups] + rng.normal(size=(80, 600))
    assert np.median([len(set(zip(groups, run, strict=True))) for run in gene_clusters(calibration, 0)]) == 5


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, drugbench.models.harmonize; print({'sklearn', 'scipy', 'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


@pytest.mark.parametrize("shape", [(70, 120), (120, 70)])
def test_genes_are_clustered_on_their_first_fifty_singular_vectors(shape):
    X = np.random.default_rng(0).normal(size=shape)
    _, values, vectors = np.linalg.svd(X - X.mean(axis=1, keepdims=True), full_matrices=False)
    expected, found = vectors[:50].T * values[:50], _leading_components(X)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=1e-8)
