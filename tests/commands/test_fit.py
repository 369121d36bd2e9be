import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import drugbench
from drugbench import InputError
from drugbench.data.simulate import simulate_screen

MODEL = "results/experiment/models/sim-shift.{}.zip"


def fit(config):
    return drugbench.fit(config, jobs=1)


def test_a_cohort_on_another_platform_is_scored_at_each_training_size(trial):
    tables = fit(trial | {"models": ["link_a1_ridge", "geeleher", "svm_linear"], "train_fractions": [1, 0.9]})
    by_size = tables.test_predictions.groupby(["model", "train_fraction"], sort=False)[["label", "score"]]
    expected = by_size.apply(lambda rows: roc_auc_score(rows.label == "sensitive", rows.score))
    summary = tables.test_summary
    assert summary.auc.tolist() == pytest.approx(expected.tolist())
    assert summary.mauc.tolist() == pytest.approx(summary.groupby("model").auc.transform("mean").tolist())
    assert summary.n_train_used[:4].tolist() == [35 + 5, 32 + 5, 70, 63]
    assert summary.auc.min() > 0.7
    assert "trial has 110 of the 120 training genes (92%)." in tables.folder.manifest["cohorts"]["trial"]["guesses"]


@pytest.mark.parametrize("harmonize", ["combat", "quantile"])
def test_predict_gives_the_scores_that_fit_gave(trial, harmonize):
    within = {"model": "knn", "features": {"within": "simulated_module.txt"}}
    models = ["nbc_svr", "random_forest", "flowps_bnb", "link_a2_svr_linear", "geeleher", "bmtmkl", "blend", within]
    for model, fitted in fit(trial | {"models": models, "harmonize": harmonize}).test_predictions.groupby("model"):
        predicted = drugbench.predict(MODEL.format(model), "patients.csv")
        assert predicted.score.tolist() == pytest.approx(fitted.score.tolist(), rel=1e-12), model
        assert predicted.predicted.tolist() == fitted.predicted.tolist()


@pytest.mark.parametrize("labels", [{"rule": "median"}, {"rule": "outcome", "sensitive": "CR", "resistant": "PD"}])
def test_replicates_of_a_patient_do_not_make_blend_sure_of_noise(trial, screen, labels):
    rng, patients = np.random.default_rng(0), np.arange(40).repeat(3)
    arrays = screen.expression.iloc[patients] + rng.normal(0, 0.05, (120, 120))
    arrays.set_axis([f"array-{n}" for n in range(120)]).rename_axis("sample").to_csv("train.csv")
    months = rng.uniform(1, 20, 40)[patients]
    outcome = months if labels["rule"] == "median" else np.where(months > 10, "CR", "PD")
    table = {"sample": [f"array-{n}" for n in range(120)], "patient": patients + 5000, "response": outcome}
    pd.DataFrame(table).to_csv("replicates.csv", index=False)
    data = {"expression": "train.csv", "response": "replicates.csv", "column": "response"}
    fitted = fit(trial | {"data": data, "labels": labels, "models": ["blend"]}).test_predictions.score
    assert (fitted - 0.5).abs().mean() < 0.15
    assert drugbench.predict(MODEL.format("blend"), "patients.csv").score.tolist() == pytest.approx(fitted.tolist())


def test_predict_in_a_new_process_states_unit_and_direction(trial):
    fitted = fit(trial).test_predictions
    command = [sys.executable, "-m", "drugbench", "predict", MODEL.format("ridge"), "patients.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    table = pd.read_csv(io.StringIO(done.stdout))
    assert table.score.tolist() == pytest.approx(fitted.score.tolist(), rel=1e-6)
    assert table.predicted_ic50.tolist() == pytest.approx((10 ** (6 - table.score)).tolist(), rel=1e-4)
    assert (table.direction[0], table.depends_on_cohort[0]) == ("higher is more sensitive", True)
    assert "each score depends on the other samples" in done.stderr


def test_one_patient_is_scored_wherever_the_method_allows(trial):
    fit(trial | {"models": ["geeleher", "link_a1_ridge"]})
    pd.read_csv("patients.csv").iloc[:, :2].to_csv("one.csv", index=False)
    with pytest.raises(InputError, match=r"(?s)at least 10.*`rank`, `shambhala`, or `quantile`"):
        drugbench.predict(MODEL.format("geeleher"), "one.csv")
    with pytest.raises(InputError, match="nearest in the cohort"):
        drugbench.predict(MODEL.format("link_a1_ridge"), "one.csv", harmonize="rank")
    alone, together = (
        drugbench.predict(MODEL.format("geeleher"), f, harmonize="rank") for f in ("one.csv", "patients.csv")
    )
    assert alone.score[0] == pytest.approx(together.score[0])
    assert not alone.depends_on_cohort[0]


def test_too_few_shared_genes_are_an_error(trial):
    pd.read_csv("patients.csv")[:12].to_csv("patients.csv", index=False)
    with pytest.raises(InputError, match="12 of the 120 training genes"):
        fit(trial)


def test_a_continuous_outcome_gets_spearman_and_an_auc_at_its_threshold(trial):
    trial["test"][0]["data"]["column"] = "months"
    trial["test"][0]["labels"] = {"rule": "threshold", "threshold": 1.86}
    tables = fit(trial)
    scores, row = tables.test_predictions, tables.test_summary.iloc[0]
    assert row.spearman == pytest.approx(scores.score.corr(scores.value, method="spearman"))
    assert row.auc == pytest.approx(roc_auc_score(scores.value >= 1.86, scores.score))


def test_other_drugs_show_whether_a_trial_auc_is_specific(trial):
    tables = fit(trial | {"audit": {"other_drugs": True}})
    others = tables.other_drugs.set_index("trained_on").auc
    assert len(others) == tables.test_summary.other_drugs[0] == 4
    assert others["sim-noise"] < others["sim-shift-2"]
    assert tables.models.drug.tolist() == ["sim-shift"]


def test_regressors_are_fitted_even_where_the_cutoffs_leave_one_class(trial, caplog):
    tables = fit(trial | {"labels": {"cmax_um": {"sim-shift": 1e5}}, "models": ["elastic_net", "knn"]})
    assert tables.test_summary.model.tolist() == ["elastic_net"]
    assert "one class is too small for the classifiers" in caplog.text


def test_a_second_screen_is_matched_by_synonym_and_its_lines_leave_the_training_set(trial, config, screen):
    screen.ic50.iloc[:, :3].set_axis(["AZD6244", "PLX4720", "only ours"], axis=1).to_csv("ours.csv")
    screen.ic50.iloc[50:, :2].set_axis(["Selumetinib", "PLX-4720"], axis=1).to_csv("theirs.csv")
    trial["data"]["response"], trial["drugs"] = "ours.csv", []
    trial["test"] = [
        {"name": "theirs", "data": config["data"] | {"response": "theirs.csv", "expression": "second.csv"}}
    ]
    (screen.expression[50:] + 0.5).to_csv("second.csv")
    summary = fit(trial).test_summary
    assert summary[["drug", "n_train_used"]].to_numpy().tolist() == [["AZD6244", 50], ["PLX4720", 50]]
    trial["test"][0]["shared_samples"] = "keep"
    assert fit(trial).test_summary.n_train_used.tolist() == [70, 70]


def test_a_model_file_holds_no_sample_id_and_no_pickle(trial):
    fit(trial | {"models": ["bmtmkl"]})
    with zipfile.ZipFile(MODEL.format("bmtmkl")) as archive:
        assert not any(b"SIM-" in archive.read(name) for name in archive.namelist())
        arrays = [name for name in archive.namelist() if name != "model.json"]
        assert all(np.load(archive.open(name), allow_pickle=False).dtype.kind in "fib" for name in arrays)


def rewritten(change):
    def damage(data):
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
            for name in old.namelist():
                new.writestr(
                    name, json.dumps(json.loads(old.read(name)) | change) if "json" in name else old.read(name)
                )
        return buffer.getvalue()

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:5000], "is damaged"),
        (lambda data: data[:9000] + b"????" + data[9004:], "is damaged"),
        (lambda data: b"sample,score\n", "not a drugbench model"),
        (rewritten({"genes": ["a"]}), "is damaged"),
        (rewritten({"format": 99}), "Upgrade drugbench"),
        (rewritten({"check_scores": list(range(12))}), "no longer gives the scores"),
        (rewritten({"recipe": {"model": "this.Anything"}}), "--trust-code"),
        (rewritten({"recipe": {"model": "flowps_bnb", "params": {"learner": {"model": "this.A"}}}}), "--trust-code"),
    ],
)
def test_a_damaged_or_foreign_model_file_gets_a_clear_error(trial, cli, damage, message):
    fit(trial)
    Path("bad.zip").write_bytes(damage(Path(MODEL.format("ridge")).read_bytes()))
    result = cli("predict", "bad.zip", "patients.csv")
    assert (result.status, result.out, "this" in sys.modules) == (2, "", False)
    assert message in result.err


def test_patients_with_serial_names_in_both_sets_are_never_silently_trained_on(trial, screen):
    pd.Series([f"P{n:03d}" for n in range(11, 81)], screen.ic50.index[:70], name="patient").to_csv("patients_of.csv")
    trial["data"]["annotations"] = "patients_of.csv"
    with pytest.raises(InputError, match="any study might use: P071, P072"):
        fit(trial)
    for choice, size in (("remove", 60), ("keep", 70)):
        trial["test"][0]["shared_samples"] = choice
        assert fit(trial).test_summary.n_train_used[0] == size


def test_a_threshold_is_not_carried_over_to_a_screen_in_another_measure(trial, config, screen):
    np.log(screen.ic50[70:]).to_csv("theirs.csv")
    trial["test"] = [{"name": "theirs", "data": config["data"] | {"response": "theirs.csv", "measure": "ln_ic50"}}]
    with pytest.raises(InputError, match="its own `labels`"):
        fit(trial)


def test_results_that_drew_on_the_cohorts_expression_are_marked(trial):
    marks = {
        method: fit(trial | {"harmonize": method}).test_summary.sees_test_expression[0] for method in ("combat", "rank")
    }
    assert marks == {"combat": True, "rank": False}


def test_a_sample_with_almost_no_values_gets_no_score(trial):
    fit(trial)
    patients = pd.read_csv("patients.csv")
    patients.assign(P075=patients.P075[:3]).to_csv("sparse.csv", index=False)
    with pytest.raises(InputError, match="P075 have values for under 20%"):
        drugbench.predict(MODEL.format("ridge"), "sparse.csv")


def test_a_saved_model_takes_the_further_tables_that_it_learned_from(trial, screen, cli):
    mutations = pd.DataFrame(np.random.default_rng(0).integers(2, size=(100, 5)), screen.ic50.index).add_prefix("m")
    mutations[:70].to_csv("ours.csv")
    mutations[70:].rename(index=lambda name: f"P{name[-3:]}").iloc[::-1, ::-1].to_csv("theirs.csv")
    trial["data"]["views"], trial["test"][0]["data"]["views"] = {"mutations": "ours.csv"}, {"mutations": "theirs.csv"}
    fitted = fit(trial | {"models": ["bmtmkl"]}).test_predictions
    assert "--view NAME=FILE" in cli("predict", MODEL.format("bmtmkl"), "patients.csv").err
    cli("predict", MODEL.format("bmtmkl"), "patients.csv", "--view", "mutations=theirs.csv", "--out", "scores.csv")
    assert pd.read_csv("scores.csv").score.tolist() == pytest.approx(fitted.score.tolist())


def test_shambhalas_own_sets_are_saved_with_the_model(trial):
    wide = simulate_screen(lines=100, genes=900, drugs=5).expression
    wide[:30].to_csv("train.csv")
    wide[30:40].iloc[:, 50:].to_csv("calibration.csv")
    wide[70:].rename(index=lambda name: f"P{name[-3:]}").T.to_csv("patients.csv")
    tables = fit(trial | {"harmonize": "shambhala", "shambhala": {"calibration": "calibration.csv"}})
    assert "trial has 850 of the 900 training genes (94%)." in tables.folder.manifest["cohorts"]["trial"]["guesses"]
    Path("calibration.csv").unlink()
    pd.read_csv("patients.csv").iloc[:, :2].to_csv("one.csv", index=False)
    assert drugbench.predict(MODEL.format("ridge"), "one.csv").score[0] == pytest.approx(
        tables.test_predictions.score[0]
    )
