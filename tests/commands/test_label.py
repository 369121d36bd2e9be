from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import drugbench
from drugbench import InputError


@pytest.fixture
def labelled(config, screen):
    """Label made-up responses of the first lines, given as a column for each drug."""

    def label(responses, labels, **data):
        table = pd.DataFrame(responses)
        table.set_axis(screen.expression.index[: len(table)]).to_csv("response.csv")
        settings = {"expression": config["data"]["expression"], "response": "response.csv", "measure": "ic50"} | data
        return drugbench.label({"data": settings, "labels": {"min_per_class": 2} | labels})

    return label


SPREAD = [0.001, 0.01, 0.1, 0.99, 1.01, 2.2, 2.3, 50, 100]


def test_cmax_cutoffs_lie_a_margin_either_side(labelled):
    tables = labelled({"X": SPREAD}, {"cmax_um": {"X": 1.5}})
    assert tables.labels.label.tolist() == ["sensitive"] * 4 + ["ambiguous"] * 2 + ["resistant"] * 3
    assert tables.cutoffs.loc[0, ["resistant_cutoff", "sensitive_cutoff"]].tolist() == pytest.approx([5.647817, 6])
    assert labelled({"X": SPREAD}, {"cmax_um": {"X": 1.5}, "margin": 1}).cutoffs.n_ambiguous[0] == 0


def test_the_built_in_cmax_is_kims_first_and_is_found_by_synonym(labelled):
    cutoffs = labelled({"selumetinib": SPREAD, "erlotinib": SPREAD, "Gefitinib": SPREAD}, {}).cutoffs.set_index("drug")
    assert cutoffs.sensitive_cutoff[["selumetinib", "erlotinib"]].tolist() == pytest.approx([5.970, 5.915], abs=1e-3)
    assert "Kim" in cutoffs.cmax_source["erlotinib"]
    assert cutoffs.cmax_um["Gefitinib"] == 0.356
    assert "Liston" in cutoffs.cmax_source["Gefitinib"]
    assert labelled({"Erlotinib": SPREAD}, {"exposure": "unbound"}).cutoffs.cmax_um[0] == 0.22


def test_a_users_table_outranks_the_built_in_one(labelled):
    Path("cmax.csv").write_text("Drug;Cmax_uM;Source\nTarceva;0,5;our trial\n")
    cutoffs = labelled({"Erlotinib": SPREAD}, {"cmax_table": "cmax.csv"}).cutoffs
    assert (cutoffs.cmax_um[0], cutoffs.cmax_source[0]) == (0.5, "our trial")


def test_a_drug_without_cmax_is_named_and_gets_statistical_cutoffs(labelled, caplog):
    cutoffs, potency = labelled({"Novelinib": SPREAD}, {}).cutoffs, 6 - np.log10(SPREAD)
    assert "No Cmax is known for Novelinib" in caplog.text
    assert cutoffs.rule[0] == "statistical"
    assert cutoffs.sensitive_cutoff[0] == pytest.approx(potency.mean() + 0.3 * potency.std(ddof=1))


@pytest.mark.parametrize(
    ("measure", "values"),
    [
        ("ec50", [0.1, 0.2, 5, 6]),
        ("ln_ic50", [-2, -1, 1, 2]),
        ("auc", [0.1, 0.2, 0.8, 0.9]),
        ("activity_area", [5, 4, 1, 0.5]),
    ],
)
def test_each_measure_keeps_its_own_direction_and_says_it(labelled, measure, values):
    labels = labelled({"X": values}, {"rule": "median"}, measure=measure).labels
    assert labels.label.tolist() == ["sensitive"] * 2 + ["resistant"] * 2
    assert labels.direction[0].startswith("higher" if measure == "activity_area" else "lower")


def test_a_capped_value_is_resistant_only_if_the_cap_is_and_never_sensitive(labelled):
    responses = {"low": [0.1, 0.2, 8, 8], "high": [0.1, 0.2, 8, 8]}
    labels = labelled(responses, {"cmax_um": {"low": 1, "high": 100}}, top_dose_um=8).labels
    assert labels[labels.value == 8].groupby("drug").label.first().to_dict() == {
        "high": "ambiguous",
        "low": "resistant",
    }


def test_a_median_split_through_ties_is_refused(labelled):
    with pytest.raises(InputError, match="6 of its 9 values tie at the median"):
        labelled({"X": [0.1, 0.2, 0.3, *[8] * 6]}, {"rule": "median"})


def test_a_value_at_the_threshold_counts_as_sensitive(labelled):
    assert labelled({"X": [1, 3, 4, 5]}, {"rule": "threshold", "threshold": 3}).cutoffs.n_sensitive[0] == 2


def test_a_drug_with_too_few_of_a_class_is_skipped_with_its_reason(labelled, caplog):
    cutoffs = labelled({"X": SPREAD, "Y": [0.01] * 8 + [9]}, {"rule": "threshold", "threshold": 1}).cutoffs
    assert "Skipped Y: it has 8 sensitive and 1 resistant" in caplog.text
    assert cutoffs.skipped.notna().tolist() == [False, True]


def test_outcomes_match_whole_values_and_unlisted_ones_are_reported(labelled, caplog):
    outcomes = {"outcome": ["responder", "Responder", "nonresponder", "nonresponder", "nCR"]}
    rule = {"rule": "outcome", "sensitive": ["responder"], "resistant": ["nonresponder"]}
    labels = labelled(outcomes, rule, measure=None, column="outcome").labels
    assert labels.label.tolist() == ["sensitive", "sensitive", "resistant", "resistant", "missing"]
    assert "nCR (1)" in caplog.text


def test_cmax_needs_a_concentration(labelled):
    with pytest.raises(InputError, match="rule: statistical"):
        labelled({"X": [0.1, 0.2, 0.8, 0.9]}, {}, measure="auc")


@pytest.fixture
def ccle(real_data):
    return {
        "expression": str(real_data / "ccle/expr_depmap_log2tpm_535genes.csv.gz"),
        "response": str(real_data / "ccle/CCLE_NP24.2009_Drug_data_2015.02.24.csv.gz"),
        "ids": str(real_data / "ids/Model_24Q2.csv.gz"),
        "measure": "ec50",
    }


def test_statistical_cutoffs_are_those_of_kims_table_5(ccle, real_data, tmp_path):
    paper = pd.read_csv(real_data / "ccle/cutoffs_and_counts.csv", index_col=0).dropna(subset="recomputed_resistant")
    paper = paper.drop("ZD-6474")
    ours = drugbench.label({"data": ccle, "labels": {"rule": "statistical"}}, out=tmp_path).cutoffs.set_index("drug")
    for side in ("resistant", "sensitive"):
        assert ours[f"{side}_cutoff"][paper.index].tolist() == pytest.approx(paper[f"paper_{side}"].tolist(), abs=0.1)


def test_published_class_counts_match_the_raw_file(ccle, real_data, tmp_path):
    raw = pd.read_csv(ccle["response"]).join(
        pd.read_csv(real_data / "ccle/cutoffs_and_counts.csv", index_col=0), "Compound"
    )
    potency = 6 - np.log10(raw["EC50 (uM)"])
    ours = drugbench.label({"data": ccle, "labels": {"rule": "published"}}, out=tmp_path).cutoffs.set_index("drug")
    assert ours.n_sensitive.to_dict() == (potency > raw.paper_sensitive).groupby(raw.Compound).sum().to_dict()
    assert ours.n_resistant.to_dict() == (potency < raw.paper_resistant).groupby(raw.Compound).sum().to_dict()
