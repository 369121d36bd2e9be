import pandas as pd
import pytest

from drugbench.errors import InputError

MODELS = """ModelID,PatientID,CellLineName,OncotreeLineage,CCLEName,SangerModelID,COSMICID
ACH-900001,PT-a,AB-1,Lung,AB1_LUNG,SIDM90001,700001.0
ACH-900002,PT-a,AB-2,Lung,AB2_LUNG,SIDM90002,700002.0
ACH-900003,PT-b,T.T,Esophagus,TT_OESOPHAGUS,SIDM90003,700003.0
ACH-900004,PT-c,TT,Thyroid,TT_THYROID,SIDM90004,
"""


def outcomes(*samples):
    return "sample,response\n" + "".join(f"{sample},CR\n" for sample in samples)


def pairs(study):
    used = study.matching[study.matching["used"]]
    return dict(zip(used["sample"], used["expression_id"], strict=True))


def test_other_spellings_match_and_losses_are_listed(load, matrix_of):
    study = load(
        matrix_of("NCIH460_LUNG", "DATA.700001", "X22RV1", "ONLY"), outcomes("NCI-H460", "700001", "22Rv1", "LOST")
    )
    assert pairs(study) == {"22Rv1": "X22RV1", "700001": "DATA.700001", "NCI-H460": "NCIH460_LUNG"}
    assert study.expression[:, 0].tolist() == [2.5, 1.5, 0.5]
    reasons = study.matching.set_index("sample")["reason"]
    assert (reasons["LOST"], reasons["ONLY"]) == ("no expression", "no response")
    assert "LOST" in study.responses.index


@pytest.mark.parametrize(
    ("expressed", "responded"),
    [
        (["TT"], ["T.T"]),
        (["P1-11"], ["P11-1"]),
        (["P1_LUNG"], ["P1_LIVER"]),
        (["AB-1", "A.B1"], ["AB1"]),
        (["AB1"], ["AB-1", "A.B1"]),
        (["TCGA-AA-0001-11"], ["TCGA-AA-0001"]),
        (["TCGA-AA-0001-01A"], ["TCGA-AA-0001-01B"]),
    ],
)
def test_names_that_may_be_two_samples_are_not_matched(load, matrix_of, expressed, responded):
    assert pairs(load(matrix_of("OK", *expressed), outcomes("OK", *responded))) == {"OK": "OK"}


def test_ids_join_names_and_bring_tissue_and_donor(load, matrix_of):
    study = load(matrix_of("700001", "700002", "700003"), outcomes("AB1_LUNG", "ab 2", "T.T", "TT"), ids=MODELS)
    assert pairs(study) == {"AB1_LUNG": "700001", "T.T": "700003", "ab 2": "700002"}
    assert list(study.annotations["tissue"]) == ["Lung", "Esophagus", "Lung"]
    assert list(study.annotations["patient"]) == ["PT-a", "PT-b", "PT-a"]


def test_a_users_own_id_table_needs_no_known_headings(load, matrix_of):
    study = load(matrix_of("run7", "run8"), outcomes("Ann", "Bo"), ids="who,array\nAnn,run8\nBo,run7\n")
    assert pairs(study) == {"Ann": "run8", "Bo": "run7"}


def test_no_match_shows_names_from_both_files(load, matrix_of):
    with pytest.raises(InputError, match=r"(?s)none of the 1 samples.*AB1_LUNG.*700001.*ids: depmap-models") as error:
        load(matrix_of("700001"), outcomes("AB1_LUNG"))
    assert error.value.exit_status == 2


def test_ids_are_text(load, matrix_of):
    names = ["007", "100000", "1E5", "697", "NA"]
    assert list(load(matrix_of(*names), outcomes(*names)).samples) == names


def test_a_patient_barcode_finds_the_primary_tumour(load, matrix_of):
    study = load(matrix_of("TCGA-AA-0001-11", "TCGA-AA-0001-01", "TCGA-AA-0001-02"), outcomes("TCGA-AA-0001"))
    assert pairs(study) == {"TCGA-AA-0001": "TCGA-AA-0001-01"}


def test_two_studies_know_a_shared_line_under_any_id(load, matrix_of):
    first = load(matrix_of("AB1_LUNG", "TT_THYROID"), outcomes("AB1_LUNG", "TT_THYROID"), ids=MODELS)
    for name in ("700001", "ACH-900001", "SIDM90001", "AB-1"):
        second = load(matrix_of("x", "y", name, "T.T"), outcomes(name, "T.T"))
        assert [any(ours & theirs for theirs in second.identities) for ours in first.identities] == [True, False]


def test_serial_names_are_no_identity_but_equal_values_are(load, matrix_of):
    first = load(matrix_of("1", "Patient 2"), outcomes("1", "Patient 2"))
    second = load(matrix_of("renamed", "x", "1", "Patient 2"), outcomes("1", "Patient 2", "renamed"))
    assert [any(ours & theirs for ours in first.identities) for theirs in second.identities] == [False, False, True]


def test_arrays_of_one_patient_share_a_patient(load):
    study = load(response="Patient ID,array,response\np1,A1,CR\nP1,B2,CR\np2,C3,PD\n,D4,PD\n")
    assert list(study.annotations["patient"].fillna("?")) == ["P1", "P1", "p2", "?"]


def test_tissue_and_patient_are_not_invented(load):
    study = load(response="sample,response,site,group,tissue\nA1,CR,arm,1,skin\nB2,PD,leg,1,skin\n")
    assert list(study.annotations) == ["site", "group"]


def test_the_config_can_name_tissue_and_patient(load):
    facts = "id,site,label\nA1,arm,case 7 a\nB2,leg,case 7 b\n"
    study = load(annotations=facts, tissue_column="site", patient_column="label", patient_pattern=r"case (\d+)")
    assert study.annotations.loc["B2", ["tissue", "patient"]].tolist() == ["leg", "7"]


def test_a_cohort_keeps_samples_without_a_response(load):
    study = load(response=outcomes("b2"), cohort=True)
    assert list(study.samples) == list(study.responses.index) == ["A1", "C3", "D4", "b2"]
    assert study.responses["response"].notna().tolist() == [False, False, False, True]
    assert len(load(response=None, cohort=True).samples) == 4


def test_where_matches_whole_values_of_any_table(load):
    response = "sample,response,arm\nA1,CR,treated\nB2,CR,untreated\nC3,PD,Treated\nD4,PD,treated\n"
    study = load(
        response=response, annotations="id,day\nA1,0.0\nB2,0\nC3,0\nD4,10\n", where={"Arm": "treated", "day": 0}
    )
    assert list(study.samples) == list(study.responses.index) == ["A1", "C3"]
    assert list(study.matching["reason"]) == ["same name", "left out by `where`"] * 2
    assert list(load(response=response, where={"arm": "/^un/"}).samples) == ["B2"]


@pytest.mark.parametrize(("where", "hint"), [({"arm": "treatd"}, "treated"), ({"arms": "treated"}, "arm")])
def test_a_slip_in_where_suggests_the_nearest(load, where, hint):
    with pytest.raises(InputError, match=f"Did you mean `{hint}`"):
        load(response="sample,response,arm\nA1,CR,treated\n", where=where)


def test_the_order_of_rows_changes_nothing(load):
    def reversed_rows(text):
        header, *rows = text.splitlines(keepends=True)
        return header + "".join(reversed(rows))

    texts = {
        "expression": "line,TP53,MYC\n700002,1.5,2.5\n700001,3.5,4.5\n700003,5.5,6.5\n",
        "response": "line,drug,ic50\nAB-2,y,0.1\nAB-1,x,0.3\nAB-1,x,0.7\nAB-1,X,1.9\nT.T,y,5\nTT,x,2\n",
        "ids": MODELS,
    }
    one = load(**texts, measure="ic50")
    other = load(**{role: reversed_rows(text) for role, text in texts.items()}, measure="ic50")
    assert (one.expression.tolist(), one.identities, one.guesses) == (
        other.expression.tolist(),
        other.identities,
        other.guesses,
    )
    for table in ("responses", "annotations", "matching"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)
