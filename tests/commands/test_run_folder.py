import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import drugbench
from drugbench import InputError
from drugbench.experiment.folder import RunFolder

OUT = Path("results/experiment")
FORMATS = Path(__file__).parents[1] / "data" / "formats"


def computed(config, **options):
    return drugbench.crossval(config, jobs=1, **options).folder.manifest["stages"]["crossval"]["computed"]


def test_adding_a_model_a_drug_or_repeats_computes_only_what_is_new(config, contents):
    assert computed(config) == 4
    assert computed(config := config | {"models": ["knn", "gaussian_nb"]}) == 4
    assert computed(config := config | {"drugs": ["sim-noise", "sim-shift"]}) == 8
    assert computed(config, repeats=2) == 16
    assert computed(config, repeats=2, out="fresh") == 32
    assert contents(OUT) == contents(Path("fresh"))


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"cv": {"folds": 3, "inner_folds": 3, "repeats": 1}},
        {"features": {"count": 16}},
        {"features": {"count": 15, "within": "simulated_module.txt"}},
        {"labels": {"rule": "median"}},
        {"equalize_classes": True},
        {"models": [{"model": "gaussian_nb", "params": {"var_smoothing": 0.5}}]},
        "expression",
    ],
)
def test_changed_data_or_settings_are_never_served_from_old_results(config, screen, contents, change):
    computed(config)
    before = contents(OUT)
    if change == "expression":
        screen.expression.clip(upper=11).to_csv(config["data"]["expression"])
    else:
        config |= change
    assert computed(config) == computed(config, out="fresh")
    assert before != contents(OUT) == contents(Path("fresh"))


def test_changed_code_is_never_served_from_old_results(config, monkeypatch):
    computed(config)
    monkeypatch.setattr("drugbench.experiment.provenance.source_digest", lambda: "edited")
    assert computed(config, repeats=2) == 8


def test_a_finished_run_run_again_writes_nothing_but_restores_a_lost_table(config):
    drugbench.run(config, jobs=1)
    files = [*OUT.glob("*.csv*"), OUT / "report.html"]
    before = [path.stat().st_mtime_ns for path in files]
    drugbench.run(config, jobs=1)
    assert [path.stat().st_mtime_ns for path in files] == before
    (OUT / "summary.csv").unlink()
    assert computed(config) == 0 and (OUT / "summary.csv").exists()


def test_an_earlier_configs_files_go_and_the_users_own_stay(config):
    drugbench.run(config | {"audit": {"selection_leak": True}}, jobs=1)
    drugbench.fit(config | {"audit": {"selection_leak": True}}, jobs=1)
    assert (OUT / "audit.csv").exists()
    for name in ("notes.csv", "models/mine.zip"):
        (OUT / name).write_text("mine")
    drugbench.label(config | {"labels": {"rule": "median"}})
    left = {str(path.relative_to(OUT)) for path in OUT.rglob("*.*") if "drugbench" not in path.name}
    assert left == {"cutoffs.csv", "labels.csv", "samples.csv", "manifest.json", "notes.csv", "models/mine.zip"}


def test_a_file_that_drugbench_did_not_write_is_never_replaced(config):
    OUT.mkdir(parents=True)
    (OUT / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match=r"summary\.csv, which drugbench did not write"):
        computed(config, overwrite=True)
    assert [path.read_text() for path in OUT.iterdir()] == ["mine"]


def test_another_experiment_needs_overwrite_unless_it_only_adds(config, saved, contents):
    computed(saved(config), out=OUT)
    before, other = contents(OUT), saved(config | {"drugs": ["sim-noise"]}, "other.yaml")
    with pytest.raises(InputError, match="--overwrite"):
        computed(other, out=OUT)
    assert contents(OUT) == before
    assert computed(saved(config | {"models": ["gaussian_nb", "knn"]}, "more.yaml"), out=OUT) == 4
    assert computed(other, out=OUT, overwrite=True) == 4


def test_a_second_job_on_the_same_folder_is_refused(config, cli, saved):
    drugbench.label(saved(config))
    with RunFolder(OUT).locked():
        result = cli("crossval", saved(config))
    assert result.status == 2 and "another drugbench job" in result.err


def test_a_dry_run_counts_the_tasks_and_writes_nothing(config, cli, saved):
    result = cli("run", saved(config), "--dry-run", "--repeats", 5)
    assert "20 of 20 tasks to run. Estimated time" in result.out
    assert not Path("results").exists()


def test_without_a_terminal_the_log_is_plain_and_timestamped_and_quiet_prints_nothing(config, cli, saved):
    result = cli("crossval", saved(config), "--jobs", 1)
    assert "\x1b" not in result.out + result.err and "\r" not in result.err
    assert all(pd.Timestamp(line[:19]) for line in result.err.splitlines())
    result = cli("crossval", saved(config), "--jobs", 1, "--repeats", 2, "--quiet")
    assert result.out + result.err == ""
    assert "8 tasks, of which 4 are already done" in (OUT / "drugbench.log").read_text()


def test_the_manifest_records_inputs_versions_and_guesses(config):
    computed(config)
    manifest = json.loads((OUT / "manifest.json").read_text())
    assert (manifest["format"], manifest["config"]["cv"]["folds"]) == (1, 4)
    assert len(manifest["checksums"]["expression"]) == 64 and "scikit-learn" in manifest["versions"]
    assert any("genes are in columns" in guess for guess in manifest["guesses"])


def test_a_run_folder_of_format_1_keeps_opening(tmp_path):
    run = shutil.copytree(FORMATS / "run-1", tmp_path / "run")
    assert drugbench.status(run).state.tolist() == ["finished", "finished"]
    finished = drugbench.open_run(run).summary
    assert drugbench.make_report(run).exists()
    # The store alone has to give the same tables, since that is all an unfinished run has.
    folder = RunFolder.open(run)
    folder.remove("crossval")
    pd.testing.assert_frame_equal(folder.table("summary"), finished, check_dtype=False)


@pytest.mark.parametrize("model", ["nbc_ridge", "geeleher", "flowps_bnb", "blend"])
def test_a_model_file_of_format_1_keeps_its_scores(model):
    stored = pd.read_csv(FORMATS / "run-1/test_predictions.csv").query("model == @model").score
    scores = drugbench.predict(FORMATS / f"run-1/models/sim-shift.{model}.zip", FORMATS / "cohort.csv").score
    assert scores.tolist() == pytest.approx(stored.tolist(), rel=1e-3, abs=1e-3)


def test_a_run_never_replaces_its_own_input(config):
    computed(config)
    with pytest.raises(InputError, match="which this run would replace"):
        computed(config | {"cv": {"splits": str(OUT / "splits.csv")}})


def test_a_change_removes_only_the_outputs_that_rest_on_it(trial):
    drugbench.fit(trial, jobs=1)
    computed(trial | {"cv": {"folds": 3, "repeats": 1}})
    assert (OUT / "test_summary.csv").exists() and list(OUT.glob("models/*.zip"))
    Path("outcomes.csv").write_text(Path("outcomes.csv").read_text().replace("CR", "PD", 3))
    drugbench.label(trial | {"cv": {"folds": 3, "repeats": 1}})
    assert (OUT / "summary.csv").exists() and not (OUT / "test_summary.csv").exists()
    assert drugbench.make_report(OUT).exists()


def test_a_dry_run_reports_a_model_that_cannot_be_fitted(config):
    with pytest.raises(InputError, match="knn failed in a trial"):
        drugbench.dry_run("crossval", config | {"models": [{"model": "knn", "params": {"metric": "haversine"}}]})
