import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import drugbench
from drugbench.models.registry import MODELS


def crossval(config, **options):
    return drugbench.crossval(config, **{"jobs": 1, "overwrite": True} | options)


def clear(predictions):
    return predictions[predictions.label != "ambiguous"]


def test_predictions_are_those_of_a_plain_scikit_learn_pipeline(config):
    predictions = clear(crossval(config | {"features": {"select": "chi2_sums", "count": 15}}).predictions)
    X = pd.read_csv(config["data"]["expression"], index_col=0).loc[predictions["sample"]].to_numpy()
    y, test = (predictions.label == "sensitive").to_numpy(), (predictions.fold == 2).to_numpy()
    plain = make_pipeline(SelectKBest(chi2, k=15), StandardScaler(), GaussianNB()).fit(X[~test], y[~test])
    assert predictions.score[test].to_numpy() == pytest.approx(
        np.diff(plain.predict_log_proba(X[test]))[:, 0], abs=1e-3
    )


def test_the_summary_is_the_mean_over_folds_for_each_drug_apart(config):
    tables = crossval(config | {"drugs": ["sim-shift", "sim-noise"]}, repeats=3)
    by_fold = clear(tables.predictions).groupby(["drug", "repeat", "fold"])[["label", "score", "predicted"]]
    auc = by_fold.apply(lambda fold: roc_auc_score(fold.label == "sensitive", fold.score))
    bac = by_fold.apply(lambda fold: balanced_accuracy_score(fold.label, fold.predicted))
    summary = tables.summary.set_index("drug")
    assert summary.auc.to_dict() == pytest.approx(auc.groupby("drug").mean().to_dict())
    assert summary.bac_sd.to_dict() == pytest.approx(
        bac.groupby(["drug", "repeat"]).mean().groupby("drug").std().to_dict()
    )
    assert (tables.predictions.groupby(["drug", "repeat"]).size() == 100).all()
    assert "ambiguous" in set(tables.predictions.label)


def test_every_built_in_model_finds_a_strong_signal(config, screen):
    (np.exp(-screen.expression.iloc[:, 20:40].mean(axis=1) + 9).rename("sim-shift")).to_csv("response.csv")
    config["data"]["response"], config["labels"] = "response.csv", {"rule": "statistical"}
    small = {"params": {"m": [0, 2], "k": [20, 35]}}
    models = [{"model": name} | (small if name.startswith("flowps") else {}) for name in MODELS]
    tables = crossval(config | {"models": models, "cv": {"folds": 2, "inner_folds": 2, "repeats": 1}})
    auc = tables.summary.set_index("model").auc
    assert (tables.failed, auc.pop("chance")) == (0, 0.5)
    assert auc.drop("tissue_only")[lambda auc: auc < 0.75].to_dict() == {}


def test_nbc_finds_the_correlation_only_drug_where_naive_bayes_cannot(config):
    features = {"select": "all", "within": "simulated_module.txt"}
    config |= {"drugs": ["sim-network"], "features": features, "models": ["nbc_svr", "nbc_ridge", "gaussian_nb"]}
    summary = crossval(config, repeats=2).summary.set_index("model")
    assert summary.auc[["nbc_svr", "nbc_ridge"]].min() > 0.75
    assert summary.auc_low["gaussian_nb"] < 0.5 and summary.auc["gaussian_nb"] < 0.62


def test_changing_a_test_folds_responses_to_every_drug_changes_none_of_its_scores(config, screen):
    screen.expression.mask(np.random.default_rng(0).random(screen.expression.shape) < 0.02).to_csv("gaps.csv")
    config["data"]["expression"] = "gaps.csv"
    folds = crossval(config, out="first").splits
    folds.to_csv("folds.csv", index=False)
    config["cv"]["splits"] = "folds.csv"
    config["models"] = ["nbc_ridge", "svm_rbf", "knn", "elastic_net", "geeleher", "link_a2_ridge", "flowps_bnb"]
    config["models"] += ["bmtmkl", "blend", "tissue_only"]
    before = crossval(config).predictions

    responses = pd.read_csv(config["data"]["response"])
    held_out = responses["sample"].isin(folds["sample"][folds.fold == 1])
    responses.assign(ic50=responses.ic50.mask(held_out, 1 / responses.ic50)).to_csv(
        config["data"]["response"], index=False
    )
    after = crossval(config).predictions
    first = before.fold == 1
    assert (before.label != after.label)[first].mean() > 0.6
    pd.testing.assert_frame_equal(
        before[first].drop(columns="label"), after[first].drop(columns="label"), check_exact=True
    )
    assert (before.score != after.score)[~first].groupby(before.model).any().all()


def test_a_test_samples_expression_changes_no_other_samples_score(config, screen):
    config["models"] = ["nbc_ridge", "svm_linear", "geeleher", "blend"]
    before = crossval(config).predictions
    changed = pd.read_csv(config["data"]["expression"], index_col=0)
    changed.loc[before["sample"][0]] += np.linspace(-3, 3, changed.shape[1])
    changed.to_csv(config["data"]["expression"])
    others = (before.fold == 1) & (before["sample"] != before["sample"][0])
    assert crossval(config).predictions.score[others].tolist() == pytest.approx(before.score[others].tolist(), rel=1e-5)


@pytest.mark.parametrize("folds", [5, "loo"])
def test_shuffled_labels_score_near_chance_and_the_interval_says_so(config, screen, folds):
    rng, ic50 = np.random.default_rng(0), screen.ic50["sim-shift"][:60]
    pd.DataFrame({f"d{n}": rng.permutation(ic50) for n in range(100)}, ic50.index).to_csv("shuffled.csv")
    config["data"]["response"] = "shuffled.csv"
    summary = crossval(config | {"drugs": [], "cv": {"folds": folds, "repeats": 3 if folds == 5 else 1}}).summary
    assert summary.auc.mean() == pytest.approx(0.5, abs=0.03)
    assert ((summary.auc_low <= 0.5) & (summary.auc_high >= 0.5)).mean() >= 0.9


def test_jobs_and_the_order_of_models_change_no_table(config, contents):
    config["models"] = ["nbc_svr", "random_forest", "ridge", {"model": "flowps_random_forest", "params": {"k": [40]}}]
    one, two = (crossval(config, out=f"jobs{jobs}", jobs=jobs) for jobs in (1, 2))
    assert contents(one.path) == contents(two.path)
    turned = crossval(config | {"models": config["models"][::-1]}).summary
    pd.testing.assert_frame_equal(turned[::-1].reset_index(drop=True), one.summary)


def test_a_patients_samples_stay_in_one_fold_by_default(config, screen):
    patients = pd.Series([f"p{n // 3}" for n in range(100)], screen.expression.index, name="patient")
    patients.to_csv(config["data"]["annotations"])
    folds = crossval(config).splits
    assert (folds.groupby(folds["sample"].map(patients)).fold.nunique() == 1).all()


def test_leave_one_out_pools_its_predictions_and_reports_five_blocks(config):
    tables = crossval(config | {"cv": {"folds": "loo"}})
    pooled = clear(tables.predictions)
    assert tables.summary.auc[0] == pytest.approx(roc_auc_score(pooled.label == "sensitive", pooled.score))
    assert (len(tables.folds), tables.splits.fold.nunique()) == (5, 100)


def test_leaving_a_tissue_out_counts_folds_with_one_class_and_adds_the_controls(config, screen):
    tissues = screen.tissues.mask(screen.ic50["sim-shift"].rank() <= 3, "rare")
    tissues.to_csv(config["data"]["annotations"])
    tables = crossval(config | {"cv": {"folds": "tissue"}, "controls": True})
    held_out = tables.splits.groupby("fold")["sample"].first().map(tissues)
    assert held_out.tolist() == tables.folds.tissue[:6].tolist() == sorted(set(tissues))
    summary = tables.summary.set_index("model")
    assert (summary.folds_one_class == 1).all()
    assert summary.auc[["chance", "tissue_only"]].tolist() == [0.5, 0.5]


def test_a_regressor_is_called_by_the_cutoffs_and_gets_its_own_metrics(config):
    tables = crossval(config | {"models": ["ridge"]})
    predictions, ic50 = tables.predictions, 10 ** (6 - tables.predictions.score)
    assert (
        predictions.predicted.tolist()
        == np.select([ic50 < 0.8, ic50 > 1.25], ["sensitive", "resistant"], "ambiguous").tolist()
    )
    row = tables.summary.iloc[0]
    assert row.ambiguous_rate > 0 and row.rmse_low < row.rmse < row.rmse_high and row.pearson > 0.4


def test_tuning_a_regressor_for_its_error_is_new_work_and_lowers_it(config):
    entry, config = {"model": "elastic_net"}, config | {"drugs": ["sim-noise"]}
    for_bac = crossval(config | {"models": [entry]}).summary.rmse[0]
    assert crossval(config | {"models": [entry | {"tune_for": "rmse"}]}).summary.rmse[0] < 0.9 * for_bac


def test_a_regressor_on_yes_or_no_outcomes_is_refused(trial):
    with pytest.raises(drugbench.InputError, match="ridge is a regressor"):
        crossval({"data": trial["test"][0]["data"], "labels": trial["test"][0]["labels"], "models": ["ridge"]})


def test_the_audit_shows_what_leaky_selection_makes_of_pure_noise(config):
    honest, leaky = [], []
    for seed in range(4):
        rng, samples = np.random.default_rng(seed), pd.Index([f"p{n}" for n in range(60)], name="sample")
        pd.DataFrame(rng.normal(size=(60, 10_000)).round(3), samples).add_prefix("g").to_csv("noise.csv")
        pd.Series(np.arange(60) % 2, samples, name="responder").to_csv("outcomes.csv")
        tables = crossval(
            {
                "data": {"expression": "noise.csv", "response": "outcomes.csv", "column": "responder"},
                "labels": {"rule": "outcome", "sensitive": [1], "resistant": [0]},
                "models": ["flowps_bnb"],
                "cv": {"repeats": 2},
                "audit": {"selection_leak": True},
            }
        )
        assert tables.audit.auc[0] == tables.summary.auc[0]
        honest.append(tables.audit.auc[0])
        leaky += [tables.audit.auc_leaky[0], tables.audit.auc_leaky_shuffled[0]]
    assert np.mean(honest) == pytest.approx(0.5, abs=0.1)
    assert min(leaky) > 0.85


def test_permutations_tell_signal_from_noise(config):
    audit = crossval(config | {"drugs": ["sim-shift", "sim-noise"], "audit": {"permutations": 39}}).audit
    assert audit.p_value[0] == 1 / 40 and audit.p_value[1] > 0.05
    assert audit.auc_shuffled.tolist() == pytest.approx([0.5, 0.5], abs=0.04)


def test_a_higher_balance_factor_trades_sensitivity_for_specificity(config):
    balance = crossval(config | {"balance_factors": [0.1, 1, 10]}, repeats=2).balance
    assert (np.diff(balance.sensitivity) < 0).all() and (np.diff(balance.specificity) > 0).all()


def test_equalized_classes_train_on_twice_the_smaller_one(config):
    tables = crossval(config | {"equalize_classes": True})
    training = clear(tables.predictions)[lambda table: table.fold != 1]
    assert tables.folds.n_train_used[0] == 2 * training.label.value_counts().min()


def test_agreement_is_reported_with_and_without_flowps(config):
    models = ["flowps_bnb", "flowps_ridge", "untrimmed_bnb", "untrimmed_ridge", "untrimmed_knn"]
    tables = crossval(config | {"models": models, "feature_importance": True})
    assert tables.agreement[["flowps", "model_b"]].to_numpy().tolist() == [
        [True, "flowps_ridge"],
        [False, "untrimmed_ridge"],
    ]
    assert tables.genes.groupby("model").importance.count().eq(0).to_dict() == {m: m == "untrimmed_knn" for m in models}


def test_a_sweep_gives_what_each_fixed_setting_gives(config):
    models = ["nbc_ridge", {"model": "nbc_ridge", "name": "fixed", "params": {"threshold": 0.52}}]
    tables = crossval(config | {"models": models, "studies": {"sweep": True}})
    thresholds = [json.loads(point)["threshold"] for point in tables.sweep.parameters]
    assert thresholds == pytest.approx(np.linspace(0.4, 0.94, 10))
    assert tables.sweep.bac[2] == pytest.approx(tables.summary.bac[1])


def test_tissues_too_small_for_nested_folds_are_dropped(config, screen):
    pd.Series(["large"] * 93 + ["small"] * 7, screen.tissues.index, name="tissue").to_csv(config["data"]["annotations"])
    tables = crossval(config | {"studies": {"by_tissue": True}})
    assert tables.by_tissue.tissue.tolist() == ["large"]
    assert tables.by_tissue.n[0] == (tables.labels.label[:93] != "ambiguous").sum()


def test_the_gene_study_finds_the_true_genes_and_writes_their_networks(config):
    Path("papers.csv").write_text("drug,gene,publications\nsim-shift,simg25,7\n")
    models = [{"model": "nbc_ridge", "params": {"threshold": 0.5}}, {"model": "knn", "features": {"select": "random"}}]
    tables = crossval(config | {"models": models, "studies": {"genes": True, "publications": "papers.csv"}}, repeats=2)
    genes = tables.genes[tables.genes.model == "nbc_ridge"].set_index("gene")
    always = genes[genes.selected == 1]
    assert all(20 < int(gene[4:]) <= 60 for gene in always.index) and always.success_rate.mean() > 0.5
    assert genes.publications.dropna().to_dict() == {"SIMG25": 7}
    assert tables.stability.jaccard[0] > 0.25 > tables.stability.jaccard[1]
    graph = ElementTree.parse(tables.path / "networks/sim-shift.nbc_ridge.sensitive.graphml")
    assert len(graph.findall(".//{*}edge")) == (tables.edges["class"] == "sensitive").sum() > 0


def test_further_feature_tables_reach_the_models_that_take_views(config, screen):
    mutated = pd.DataFrame(np.random.default_rng(0).random((100, 6)) < 0.3, screen.ic50.index).add_prefix("m")
    mutated.assign(driver=screen.ic50["sim-noise"] < 1).astype(int)[:95].to_csv("mutations.csv")
    config["data"]["views"] = {"mutations": "mutations.csv"}
    summary = crossval(config | {"drugs": ["sim-noise"], "models": ["blend", "bmtmkl", "ridge"]}).summary
    assert (summary.auc > 0.8).tolist() == [True, True, False]


def test_another_tools_predictions_are_scored_on_the_same_folds(config):
    ours = crossval(config | {"models": ["ridge"]}, repeats=2)
    theirs = ours.predictions.assign(fold=lambda t: t.fold - 1, score=lambda t: 10 ** (6 - t.score))
    theirs.drop(columns=["model", "predicted"]).sample(frac=1, random_state=0).to_csv("theirs.csv", index=False)
    config["models"] = ["ridge", {"name": "theirs", "predictions": "theirs.csv", "measure": "ic50"}]
    summary = crossval(config, repeats=2).summary.set_index("model")[["auc", "bac", "rmse"]]
    assert summary.loc["theirs"].tolist() == pytest.approx(summary.loc["ridge"].tolist(), rel=1e-4)
    with pytest.raises(drugbench.InputError, match="was made on other folds"):
        crossval(config | {"seed": 1})


def test_a_drugs_name_stays_text_in_tables_and_harmless_in_file_names(config, screen):
    names = ["=1+1", "../x", "5-FU/LV"]
    screen.ic50.iloc[:, :3].set_axis(names, axis=1).to_csv("response.csv")
    config["data"]["response"], config["drugs"] = "response.csv", names
    assert crossval(config).summary.drug.tolist() == names
    assert "\n'=1+1," in Path("results/experiment/summary.csv").read_text()
    assert len(drugbench.fit(config, jobs=1).models) == len(list(Path("results/experiment/models").iterdir())) == 3


def test_leaving_tissues_out_is_not_repeated_and_needs_each_class_in_several(config, screen):
    config["cv"] = {"folds": "tissue", "repeats": 5}
    assert crossval(config).folds.repeat.max() == 1
    screen.tissues.mask(screen.ic50["sim-shift"] < 1, "all sensitive").to_csv(config["data"]["annotations"])
    with pytest.raises(drugbench.InputError, match="no drug can be cross-validated"):
        crossval(config)


def test_class_weights_and_numpy_values_reach_the_estimator(config):
    models = [
        {"model": "svm_linear", "name": name, "grid": {"C": np.array([0.01])}, "params": {"class_weight": weights}}
        for name, weights in (("eager", {"0": 1, "1": 50}), ("shy", {"0": 50, "1": 1}))
    ]
    summary = crossval(config | {"models": models}).summary
    assert summary.sensitivity[0] > summary.sensitivity[1] + 0.3


def test_pubmed_is_asked_only_about_genes_that_most_folds_chose(config, monkeypatch):
    def count_letters(drug, genes, locations):
        return pd.Series([len(drug + gene) for gene in genes], genes)

    monkeypatch.setattr("drugbench.data.pubmed.publication_counts", count_letters)
    genes = crossval(config | {"models": ["nbc_ridge"], "studies": {"genes": True, "publications": "pubmed"}}).genes
    expected = (len("sim-shift") + genes.gene.str.len()).where(genes.selected >= 0.5)
    assert 0 < expected.count() < len(genes)
    pd.testing.assert_series_equal(genes.publications, expected, check_names=False)
