import subprocess
import sys
from pathlib import Path

import pytest

from drugbench.experiment.reading import read_config

HEAD = "data: {expression: e.csv, response: r.csv}\n"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


def test_each_scalar_means_what_its_author_meant(saved):
    text = """drugs: [1E5, 681640, 007, NA]
labels: {rule: outcome, sensitive: [Yes, on], resistant: No}
models: [{model: svm_rbf, grid: {gamma: [1e-3, 1]}, params: {a: true, b: "1e-3", c: null}}]
harmonize: none
test: {name: t, data: {expression: e.csv, where: {treatment: null}}}
features:
"""
    config = read_config(Path(saved(HEAD + text)))
    assert config.test[0].data.where == {"treatment": None}
    assert config.drugs == ["1E5", "681640", "007", "NA"]
    assert (config.labels.sensitive, config.labels.resistant) == (["Yes", "on"], ["No"])
    assert config.models[0].grid == {"gamma": [0.001, 1]}
    assert config.models[0].params == {"a": True, "b": "1e-3", "c": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "cv:\n  repeets: 3", "line 3 (cv.repeets): unknown key `repeets`. Did you mean `repeats`?"),
        (HEAD + "models: [{model: knn, feature: {}}]", "Did you mean `features`?"),
        (HEAD + "cv: {folds: one}", "Give a number from 2 to 100"),
        (HEAD + "cv: 5", "a block of `key: value` lines"),
        (HEAD + "seed: 1\nseed: 2", "line 3, gives `seed` a second time"),
        (HEAD + "models: [knn, knn]", "lists knn twice"),
        (HEAD + "labels: {sensitive: [CR]}", "`sensitive` belongs to `rule: outcome`"),
        (HEAD + "models: [knn\ncv: {}", "is not valid YAML"),
        ("data: &a [*a]", "nests without end"),
        (BOMB, "expands to over 100,000 values"),
        ("", "holds no experiment"),
    ],
    ids=range(11),
)
def test_a_bad_config_exits_2_and_names_the_place(cli, saved, text, message):
    result = cli("crossval", saved(text))
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": ["nbc_svm"]}, "Did you mean `nbc_svr`?"),
        ({"models": [{"model": "knn", "params": {"n_neighbours": 3}}]}, "Did you mean `n_neighbors`?"),
        ({"models": [{"model": "random_forest", "grid": {"n_estimators": [-1]}}]}, "n_estimators"),
        ({"models": [{"model": "nbc_ridge", "grid": {"threshold": [0.5, 2]}}]}, "threshold must be a number in [0, 1]"),
        ({"models": [{"model": "flowps_bnb", "params": {"k": 0}}]}, "k must be a whole number"),
        ({"models": [{"model": "knn", "tune_for": "rmse"}]}, "is a classifier, and has no `rmse`"),
        ({"models": ["nowhere.Model"]}, "cannot load the model nowhere.Model"),
        ({"labels": {"cmax_um": {"sim-shfit": 1}}}, "Did you mean `sim-shift`?"),
        ({"models": []}, "has no `models`"),
        ({"drugs": ["sim-shifty"]}, "Did you mean `sim-shift`?"),
        ({"cv": {"group_by": "donor"}}, "no such annotation"),
        ({"cv": {"folds": "loo"}, "models": ["link_a1_ridge"]}, "takes the test fold as its cohort"),
        ({"labels": {"rule": "threshold", "threshold": 1e-6}}, "no drug has enough of both classes"),
        ({"cv": {"repeats": 10_000}, "audit": {"permutations": 1000}}, "the limit is 5,000,000"),
    ],
)
def test_an_experiment_that_cannot_work_is_refused_before_anything_is_written(cli, saved, config, change, message):
    result = cli("run", saved(config | change))
    assert (result.status, Path("results").exists()) == (2, False)
    assert message in result.err


def test_help_loads_no_heavy_package():
    code = "import sys, drugbench.cli; print(sorted({'numpy', 'pydantic', 'rich', 'yaml'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_command_has_an_example_in_its_help(cli):
    commands = [line.split()[0] for line in cli("--help").out.partition("Commands:\n")[2].splitlines()]
    assert len(commands) == 11
    for command in commands:
        assert f"drugbench {command}" in cli(command, "--help").out.partition("Example")[2]


def test_init_never_replaces_a_users_file(cli, tmp_path):
    (tmp_path / "experiment.yaml").write_text("mine")
    assert cli("init", tmp_path).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
