import numpy as np
import pytest

from drugbench.data.drugs import drug_key, find_drug
from drugbench.data.settings import DataSettings
from drugbench.errors import InputError

CCLE = """CCLE Cell Line Name,Primary Cell Line Name,Compound,Target,Doses (uM),EC50 (uM),IC50 (uM),ActArea
A1_LUNG,A-1,AZD6244,MEK,".25,2.53,8",9.5,8,0.5
B2_SKIN,B-2,AZD6244,MEK,".25,2.53,8",NA,0.25,3.5
A1_LUNG,A-1,PLX4720,RAF,".25,2.53",1.5,2.53,1.5
"""
GDSC = """DATASET,COSMIC_ID,CELL_LINE_NAME,DRUG_ID,DRUG_NAME,MAX_CONC,LN_IC50,AUC
GDSC2,700001,A1,1007,Docetaxel,0.5,-4.5,0.7
GDSC2,700001,A1,1819,Docetaxel,10,-2.5,0.8
GDSC2,700002,B2,1007,Docetaxel,0.5,3.5,0.9
GDSC2,700002,B2,1,Erlotinib,10,1.5,0.6
"""


def test_ccle_gives_each_measure_and_caps_only_ic50(load):
    study = load(response=CCLE, measure="ic50")
    np.testing.assert_array_equal(study.responses, [[8, 2.53], [0.25, np.nan]])
    assert study.capped.to_numpy().tolist() == [[True, True], [False, False]]
    assert {name: frame.iloc[0, 0] for name, frame in study.other_measures.items()} == {
        "ec50": 9.5,
        "activity_area": 0.5,
    }
    assert list(study.annotations["tissue"]) == ["lung", "skin"]
    assert load(response=CCLE, measure="ec50").capped is None


def test_units_follow_the_measure(load):
    assert load(response=CCLE, measure="ln_ic50").responses.iloc[1, 0] == pytest.approx(np.log(0.25))
    assert load(response=GDSC, measure="ic50").responses.iloc[0, 0] == pytest.approx(np.exp(-4.5))
    assert load(response="line,IC50 (nM)\nA1,250\n", measure="ic50").responses.iloc[0, 0] == 0.25
    assert load(response="line,X\nA1,2e-6\n", measure="ic50", unit="M").responses.iloc[0, 0] == 2


def test_logarithms_are_not_taken_for_concentrations(load):
    with pytest.raises(InputError, match=r"(?s)line 3: -1.5 is not a concentration.*ln_ic50"):
        load(response="line,X\nA1,2.5\nB2,-1.5\n", measure="ic50")


def test_one_name_with_two_ids_stays_two_drugs(load):
    study = load(response=GDSC)
    assert study.measure.name == "ln_ic50"
    assert (
        list(study.responses)
        == list(study.other_measures["auc"])
        == ["Docetaxel (1007)", "Docetaxel (1819)", "Erlotinib"]
    )
    assert study.responses.iloc[0, :2].tolist() == [-4.5, -2.5]
    assert find_drug("taxotere (1819)", study) == "Docetaxel (1819)"
    assert find_drug("Erlotinib (1)", study) == find_drug("OSI-774", study) == "Erlotinib"
    assert find_drug("Erlotinib (2)", study) is find_drug("aspirin", study) is None
    with pytest.raises(InputError, match=r"Docetaxel \(1007\), Docetaxel \(1819\)"):
        find_drug("docetaxel", study)


def test_an_extrapolated_ic50_is_a_bound_at_the_top_dose(load):
    study = load(response=GDSC)
    assert study.responses.iloc[1, 0] == pytest.approx(np.log(0.5))
    assert study.capped.to_numpy().tolist() == [[False] * 3, [True, False, False]]
    assert load(response=GDSC, extrapolated="keep").responses.iloc[1, 0] == 3.5


def test_a_users_top_dose_and_greater_than_signs_mark_bounds(load):
    study = load(response="line,X,Y\nA1,10,>5\nB2,Inf,30\nC3,9,2\n", measure="ic50", top_dose_um={"x": 10})
    assert study.responses.to_numpy().tolist() == [[10, 5], [10, 30], [9, 2]]
    assert study.capped.to_numpy().tolist() == [[True, True], [True, False], [False, False]]


@pytest.mark.parametrize(("measure", "mean"), [("ic50", 10), ("ln_ic50", 50.5), ("auc", 50.5)])
def test_a_repeated_pair_is_averaged_on_the_log_scale_and_counted(load, measure, mean):
    text = "who,what,how much\nA1,X,1\nA1,X,100\nB2,X,3\n"
    study = load(response=text, measure=measure, sample_column="who", drug_column="what", column="how much")
    assert study.responses["X"].tolist() == pytest.approx([mean, 3])
    assert any("1 pairs" in guess for guess in study.guesses)


@pytest.mark.parametrize(
    "text",
    [
        "cosmic_id,name,tissue,681640,X\n700001,A1,lung,1.5,\n700002,B2,skin,2.5,3.5\n700003,C3,skin,,4.5\n",
        "drug,A1,B2,C3\n681640,1.5,2.5,\nX,,3.5,4.5\n",
        "Cell Line,MS,681640_IC_50,X_IC_50,X_IC_50_LOW,X_AUC\nA1,0,1.5,,1,1\nB2,1,2.5,3.5,1,1\nC3,0,,4.5,1,1\n",
    ],
    ids=["annotated", "drugs in rows", "suffixed"],
)
def test_a_wide_table_gives_only_its_drugs(load, text):
    responses = load(response=text, measure="ln_ic50").responses
    assert list(responses) == ["681640", "X"]
    np.testing.assert_array_equal(responses, [[1.5, np.nan], [2.5, 3.5], [np.nan, 4.5]])


def test_a_slip_in_a_wide_table_does_not_hide_the_drug(load):
    with pytest.raises(InputError, match="column `X`, line 3: `2"):
        load(response="line,X,Y\nA1,1.5,1\nB2,2.5x,2\nC3,3.5,3\n", measure="ic50")


def test_numbered_drugs_get_their_names_from_a_table(load):
    names = "DRUG_ID\tDRUG_NAME\tSYNONYMS\n1\tFoo\tAB-12, Brand\n2\tBar\t\n3\tBar\t\n"
    study = load(response="line,Drug_1_IC50,Drug_2_IC50,Drug_3_IC50\nA1,1,2,3\n", drug_names=names)
    assert study.responses.iloc[0].to_dict() == {"Bar (2)": 2, "Bar (3)": 3, "Foo": 1}
    assert find_drug("ab12", study) == find_drug("Drug_1_IC50", study) == "Foo"


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (CCLE, None),
        ("line,X,Y\nA1,1.5,2.5\n", None),
        ("line,X\nA1,1.5\nB2,2.5\n", None),
        ("line,ln_ic50\nA1,1\n", "ln_ic50"),
    ],
)
def test_a_screen_without_a_measure_is_refused(load, text, column):
    with pytest.raises(InputError, match="add `measure:`"):
        load(response=text, column=column)


def test_outcomes_stay_whole_text_and_numbers_agree(load):
    study = load(response="sample,r,age\nA1,1.0,50\nB2,nonresponder,60\nC3,n/a,70\nD4,None,\nA1,1,50\n", column="r")
    assert study.measure is None
    assert list(study.responses["response"].fillna("?")) == ["1", "nonresponder", "?", "None"]
    assert list(study.annotations) == ["age"]


def test_contradictory_outcomes_are_an_error_unless_rows_are_chosen(load):
    text = "sample,drug,response\nA1,x,CR\nB2,x,PD\nA1,y,PD\n"
    with pytest.raises(InputError, match="A1 contradictory outcomes: `CR` on line 2, `PD` on line 4"):
        load(response=text)
    assert list(load(response=text, where={"drug": "x"}).responses["response"]) == ["CR", "PD"]
    assert list(load(response=text, contradictions="drop").responses["response"].isna()) == [True, False]
    assert load(response=text, drug_column="drug").responses.loc["A1"].to_dict() == {"x": "CR", "y": "PD"}


@pytest.mark.parametrize(
    "names",
    [
        ("AZD6244", "selumetinib", "AZD-6244 (1062)"),
        ("PLX4720", "PLX-4720", " plx 4720"),
        ("17-AAG", "Tanespimycin"),
        ("PF2341066", "PF-02341066", "crizotinib"),
        ("ZD-6474", "Vandetanib"),
        ("Erlotinib", "erlotinib hydrochloride"),
    ],
)
def test_a_drugs_names_share_one_key(names):
    assert len({drug_key(name) for name in names}) == 1
    assert drug_key(names[0]) != drug_key("PLX4032")


def test_every_setting_is_described():
    assert all(field.description for field in DataSettings.model_fields.values())
