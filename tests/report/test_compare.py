import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import drugbench
from drugbench.errors import InputError


def pair(comparison, scope, a, b):
    return comparison.pairwise.set_index(["scope", "model_a", "model_b"]).sort_index().loc[scope, a, b]


def finding(comparison, heading):
    return " ".join(dict(comparison.verdict.findings)[heading])


def assert_ranks_the_summary(run, metric="auc"):
    ranking, summary = drugbench.compare(run, metric=metric).ranking, drugbench.open_run(run).summary
    both = ranking.merge(summary, on=["drug", "model"])
    assert len(both) == summary[metric].count()
    expected = both[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy()
    assert both[["mean", "low", "high"]].to_numpy() == pytest.approx(expected, abs=1e-8)


def test_the_ranking_holds_the_summarys_figures(two_drugs):
    assert_ranks_the_summary(two_drugs, "mcc")


@pytest.mark.parametrize("folds", ["loo", "tissue"])
def test_other_designs_rank_the_summarys_figures_too(crossval, folds):
    assert_ranks_the_summary(crossval(drugs=["sim-shift"], cv={"folds": folds}))


def test_a_drug_is_tested_on_its_folds_with_four_degrees_of_freedom(two_drugs):
    folds = drugbench.open_run(two_drugs).folds.query("drug == 'sim-shift'")
    good, poor = (folds.auc[folds.model == model].to_numpy() for model in ("good", "poor"))
    t = stats.ttest_rel(good, poor).statistic / np.sqrt(1 + 10 / 4)
    found = pair(drugbench.compare(two_drugs), "sim-shift", "good", "poor")
    assert (found.test, found.n) == ("corrected t", 10)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(t), 4))


def test_with_few_drugs_each_has_a_verdict_even_without_a_chance_model(two_drugs):
    comparison = drugbench.compare(two_drugs)
    assert "good beats chance; poor is not shown to." in finding(comparison, "sim-shift")
    assert "No model is shown to beat chance." in finding(comparison, "sim-noise")
    assert "leads" not in finding(comparison, "sim-noise")
    assert (two_drugs / "verdict.txt").read_text(encoding="utf-8") == f"{comparison.verdict}\n"
    assert len(pd.read_csv(two_drugs / "pairwise.csv")) == 6


def test_many_drugs_get_wilcoxon_friedman_and_one_verdict(ten_drugs):
    comparison = drugbench.compare(ten_drugs)
    areas = drugbench.open_run(ten_drugs).summary.pivot(index="drug", columns="model", values="auc")
    found = pair(comparison, "across 10 drugs", "good", "tissue_only")
    assert found.p == pytest.approx(stats.wilcoxon(areas.good, areas.tissue_only).pvalue)
    assert comparison.friedman.p[0] == pytest.approx(stats.friedmanchisquare(*areas.to_numpy().T).pvalue)
    top = comparison.ranking.iloc[0]
    assert (top.model, top.wins) == ("good", (areas.idxmax(axis=1) == "good").sum())
    assert top.mean_rank == pytest.approx(areas.rank(axis=1, ascending=False).good.mean())
    [(_, sentences)] = comparison.verdict.findings
    assert sentences[0].startswith("good leads")
    assert any(sentence.startswith("good beats tissue alone") for sentence in sentences)


def test_a_test_that_could_not_have_found_anything_says_so(hostile):
    comparison = drugbench.compare(hostile)
    assert "too few to test this many models against tissue alone and chance" in finding(comparison, "Across 6 drugs")
    assert "No model" not in finding(comparison, "Across 6 drugs")
    assert len(comparison.verdict.findings) == 7


def test_for_an_error_lower_is_better_and_chance_is_the_mean_response(crossval):
    models = ["ridge", {"model": "ridge", "name": "few", "features": {"select": "random", "count": 2}}, "gaussian_nb"]
    run = crossval(drugs=["sim-shift"], models=models)
    comparison, tables = drugbench.compare(run, metric="rmse"), drugbench.open_run(run)
    assert comparison.ranking.model.tolist() == ["ridge", "few"]
    assert "gaussian_nb has no RMSE." in comparison.verdict.notes

    tested, errors = tables.splits.merge(tables.labels), []
    for (repeat, fold), held_out in tested.groupby(["repeat", "fold"]):
        guess = tested.potency[(tested.repeat == repeat) & (tested.fold != fold)].mean()
        errors.append(np.sqrt(np.mean((held_out.potency - guess) ** 2)))
    found = pair(comparison, "sim-shift", "ridge", "chance")
    assert found.difference == pytest.approx(comparison.ranking["mean"][0] - np.mean(errors))
    assert found.better == "ridge"
    assert set(drugbench.compare(run, metric="ambiguous_rate").pairwise.family) == {"models"}


def test_chance_in_precision_is_beaten_only_where_there_is_signal(two_drugs):
    comparison = drugbench.compare(two_drugs, metric="pr_auc")
    assert pair(comparison, "sim-shift", "good", "chance").better == "good"
    assert pair(comparison, "sim-noise", "good", "chance").better == ""


def test_sensitivity_beats_chance_only_as_far_as_balanced_accuracy_does(two_drugs):
    one, both = (drugbench.compare(two_drugs, metric=metric) for metric in ("sensitivity", "bac"))
    assert pair(one, "sim-shift", "good", "chance").p == pytest.approx(pair(both, "sim-shift", "good", "chance").p)


def test_a_metric_that_is_unknown_or_absent_is_refused(two_drugs):
    with pytest.raises(InputError, match="Did you mean `bac`"):
        drugbench.compare(two_drugs, metric="bacc")
    with pytest.raises(InputError, match="Only regressors"):
        drugbench.compare(two_drugs, metric="rmse")


def test_runs_on_the_same_folds_are_paired_on_the_repeats_that_they_share(crossval, config, two_drugs, tmp_path):
    good, poor = config["models"]
    runs = crossval("a", models=[good]), crossval("b", models=[poor, good], cv={"repeats": 3})
    apart, together = drugbench.compare(*runs, out=tmp_path), drugbench.compare(two_drugs)
    assert set(apart.ranking.model) == {"good", "poor"}
    runs = runs[0], crossval("c", models=[poor], cv={"repeats": 3})
    pd.testing.assert_frame_equal(drugbench.compare(*runs, out=tmp_path).pairwise, together.pairwise)


def test_one_name_for_two_models_gets_the_runs_names(crossval, config, two_drugs, tmp_path):
    other = crossval("other", models=[config["models"][1] | {"name": "good"}])
    assert set(drugbench.compare(two_drugs, other, out=tmp_path).ranking.model) == {
        "good (two)",
        "good (other)",
        "poor",
    }


@pytest.mark.parametrize("change", [{"seed": 1}, {"labels": {"rule": "median"}}])
def test_runs_with_other_folds_or_labels_are_never_paired(crossval, config, two_drugs, tmp_path, change):
    other = crossval("other", models=[config["models"][0] | {"name": "rival"}], **change)
    comparison = drugbench.compare(two_drugs, other, out=tmp_path)
    rivals = comparison.pairwise.query("model_a == 'rival' or model_b == 'rival'")
    assert set(rivals.model_b) == {"chance"}
    assert "Not paired" in comparison.verdict.warnings[0]


def test_other_seeds_do_not_count_as_more_drugs(crossval, two_drugs, tmp_path):
    runs = [crossval(f"seed{seed}", seed=seed, cv={"repeats": 1}) for seed in (1, 2)]
    assert "Wilcoxon" not in set(drugbench.compare(two_drugs, *runs, out=tmp_path).pairwise.test)


def test_several_runs_go_to_a_folder_of_their_own(two_drugs, ten_drugs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drugbench.compare(two_drugs, ten_drugs)
    assert (tmp_path / "results/comparison/ranking.csv").exists()
    with pytest.raises(InputError, match="only its own"):
        drugbench.compare(two_drugs, ten_drugs, out=two_drugs)


def test_a_foreign_file_is_left_alone(two_drugs, tmp_path):
    (tmp_path / "pairwise.csv").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        drugbench.compare(two_drugs, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_unfinished_run_says_so(two_drugs, interrupted):
    comparison = drugbench.compare(interrupted(two_drugs, "repeat = 2"))
    assert "unfinished: 20 of 40 tasks" in comparison.verdict.warnings[0]
    assert set(comparison.pairwise.n) == {5}
    assert not comparison.ranking.complete.any()


@pytest.mark.parametrize("waiting", ["1", "repeat = 2 OR fold > 1", "model = 'good'"])
def test_a_run_that_has_barely_begun_claims_no_leader(two_drugs, interrupted, waiting):
    verdict = str(drugbench.compare(interrupted(two_drugs, waiting)).verdict)
    assert "unfinished" in verdict
    assert "leads" not in verdict
    assert "beats" not in verdict


def test_a_model_with_a_failed_fold_is_flagged_unranked_and_paired_on_the_rest(two_drugs, interrupted):
    run = interrupted(two_drugs, "model = 'good' AND drug = 'sim-shift' AND repeat = 1 AND fold = 2", "ValueError")
    comparison = drugbench.compare(run)
    ranking = comparison.ranking.set_index(["drug", "model"])
    assert ranking["rank"].isna().tolist() == [False, True, False, False]
    assert ranking.n["sim-shift"].to_dict() == {"poor": 10, "good": 9}
    found = pair(comparison, "sim-shift", "poor", "good")
    assert (found.n, found.complete) == (9, False)
    assert "good lacks some folds and is not ranked." in finding(comparison, "sim-shift")
    assert "1 failed task, of good" in comparison.verdict.warnings[0]


def test_a_drug_with_a_failure_is_left_out_of_the_test_across_drugs(ten_drugs, interrupted):
    comparison = drugbench.compare(
        interrupted(ten_drugs, "model = 'poor' AND drug = 'sim-shift' AND fold = 1", "Error")
    )
    assert "Left out for lack of some model's results: sim-shift." in finding(comparison, "Across 9 drugs")


def test_a_cohort_is_compared_by_patient_with_delong(trial):
    comparison, predictions = drugbench.compare(trial, metric="bac"), drugbench.open_run(trial).test_predictions
    patients = predictions.query("train_fraction == 1").groupby(["model", "label", "patient"]).score.mean()
    areas = {
        model: roc_auc_score(patients[model].index.get_level_values("label") == "sensitive", patients[model])
        for model in ("ridge", "poor")
    }
    found = pair(comparison, "sim-shift in trial", "ridge", "poor")
    assert (found.test, found.n, found.metric) == ("DeLong", 39, "auc")
    assert found.difference == pytest.approx(areas["ridge"] - areas["poor"])
    assert comparison.ranking.sees_test_expression.all()  # ComBat adjusts the training data by the cohort's.
    assert "compared by AUC" in str(comparison.verdict)


def test_two_runs_on_one_cohort_meet(trial, tmp_path):
    both = drugbench.compare(trial, shutil.copytree(trial, tmp_path / "copy"), out=tmp_path / "out")
    pd.testing.assert_frame_equal(both.pairwise, drugbench.compare(trial).pairwise)


def test_turkis_table_is_the_normal_approximation_over_training_sizes(trial):
    areas = drugbench.open_run(trial).test_summary.pivot(index="train_fraction", columns="model", values="auc")
    found = drugbench.compare(trial).turki_wilcoxon.set_index(["model_a", "model_b"]).loc["poor", "ridge"]
    expected = stats.wilcoxon((areas.poor - areas.ridge).round(9), method="approx", correction=False)
    assert found.p == pytest.approx(expected.pvalue)
    assert "Turki" in found.note


def test_borisovs_table_is_a_paired_t_test_over_data_sets(crossval, config):
    names = ("flowps_bnb", "untrimmed_bnb")
    models = [model | {"name": name} for model, name in zip(config["models"], names, strict=True)]
    run = crossval(models=models, drugs=["sim-shift", "sim-shift-2", "sim-noise"], balance_factors=[0.25, 4])
    tables, found = drugbench.open_run(run), drugbench.compare(run, metric="bac").borisov_t_test.iloc[0]
    areas = tables.summary.pivot(index="drug", columns="model", values="auc")
    assert found.p == pytest.approx(stats.ttest_rel(areas.flowps_bnb, areas.untrimmed_bnb).pvalue)
    at_four = tables.balance.query("model == 'flowps_bnb' and balance_factor == 4")
    assert found.median_sensitivity_b4 == pytest.approx(at_four.sensitivity.median())


def test_labels_alone_are_refused(config, tmp_path):
    with pytest.raises(InputError, match="holds labels, but no scores"):
        drugbench.compare(drugbench.label(config, out=tmp_path).path)


def test_another_tools_predictions_are_one_more_model(crossval, config, two_drugs, tmp_path):
    theirs = drugbench.open_run(two_drugs).predictions.query("model == 'good'")
    theirs[["drug", "repeat", "fold", "sample", "score"]].to_csv(tmp_path / "theirs.csv", index=False)
    run = crossval(models=[*config["models"], {"name": "tool", "predictions": str(tmp_path / "theirs.csv")}])
    found = pair(drugbench.compare(run), "sim-shift", "good", "tool")
    assert (found.difference, found.p, found.n) == (0, 1, 10)
    assert "good and tool share first place" in finding(drugbench.compare(run), "sim-shift")
