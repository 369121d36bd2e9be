import gzip
from dataclasses import replace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from drugbench.cli.fetch import fetch as command
from drugbench.data.catalogue import entries, find_entry, geo_file, geo_folder
from drugbench.data.geo import read_probes, read_samples
from drugbench.data.load import load_expression
from drugbench.errors import DrugbenchError, InputError
from drugbench.labels.labelling import Labeller
from drugbench.labels.settings import LabelSettings
from drugbench.pipeline.fetch import fetch

MISALIGNED = [["age: 50", "pcr_vs_rd: RD"], ["pcr_vs_rd: pCR"], ["Age: 61", "race: x", "pcr_vs_rd: RD"]]
DATA_SET = """^DATABASE = Geo
^DATASET = GDS360
^SUBSET = GDS360_1
!subset_description = docetaxel resistant tumor
!subset_sample_id = GSM2,GSM3
!subset_type = disease state
^SUBSET = GDS360_2
!subset_description = docetaxel sensitive tumor
!subset_sample_id = GSM1
!subset_type = disease state
^DATASET = GDS360
#GSM1 = Value for GSM1: first; src: biopsy
!dataset_table_begin
ID_REF\tIDENTIFIER\tGSM1\tGSM2\tGSM3\tGene title\tGene ID
1_at\tTP53\t63.0\t127.0\tnull\ttumor protein\t7157
2_at\tMYC\t255.5\t511.5\t99.5
3_at\t--Control\t70.5\t70.5\t70.5
!dataset_table_end
"""


@pytest.fixture
def serve(mirror, platform):
    def serve(accession, content):
        mirror.serve(geo_file(accession).url, gzip.compress(content))

    serve("GPL1", platform())
    return serve


@pytest.mark.parametrize(
    ("accession", "path"),
    [
        ("GSE349", "series/GSEnnn/GSE349/matrix/GSE349_series_matrix.txt.gz"),
        ("GSE9782-GPL96", "series/GSE9nnn/GSE9782/matrix/GSE9782-GPL96_series_matrix.txt.gz"),
        ("GDS360", "datasets/GDSnnn/GDS360/soft/GDS360.soft.gz"),
        ("GPL10558", "platforms/GPL10nnn/GPL10558/annot/GPL10558.annot.gz"),
    ],
)
def test_addresses_follow_geos_pattern(accession, path):
    assert geo_file(accession).url == f"https://ftp.ncbi.nlm.nih.gov/geo/{path}"


def test_characteristics_are_read_by_key_within_each_sample(write, series_matrix):
    odd = ["PGx_Progression(0=No,1=Yes) = 1", "er (1: positive, 0: negative): 0", "note: dose = 5", "bare"]
    samples = read_samples(write("s.txt", series_matrix("GSE1", [*MISALIGNED, odd])))
    assert samples["pcr_vs_rd"].tolist() == ["RD", "pCR", "RD", ""]
    assert samples["age"].tolist() == ["50", "", "61", ""]
    assert samples.iloc[3, -4:].to_dict() == {
        "PGx_Progression(0=No,1=Yes)": "1",
        "er (1: positive, 0: negative)": "0",
        "note": "dose = 5",
        "characteristics": "bare",
    }


def test_a_cohort_needs_only_its_name(load, serve, series_matrix):
    serve("GSE20194", series_matrix("GSE20194", MISALIGNED))
    for response in (None, "gse20194"):
        study = load("GSE20194", response)
        assert list(study.genes) == ["TP53", "MYC"]
        assert study.expression[0].tolist() == [5.5, 8.0]
        assert list(study.responses["response"]) == ["RD", "pCR", "RD"]
        assert list(study.annotations["patient"]) == ["0", "0", "1"]
        assert study.default_labels == {"rule": "outcome", "sensitive": ["pCR"], "resistant": ["RD"]}
    assert load("GSE20194", None, column="age").default_labels is None


def test_a_cohort_keeps_baseline_samples_unless_told_otherwise(load, serve, series_matrix, here):
    times = ["pre-treatment", "2 wks of letrozole treatment", "pre-treatment"]
    facts = [
        [f"time point: {time}", f"patient id: {i // 2}", "clinical response: Responder"] for i, time in enumerate(times)
    ]
    serve("GSE59515", series_matrix("GSE59515", facts))
    assert list(load("GSE59515", None).samples) == ["GSM1", "GSM3"]
    assert list(load("GSE59515", "sample,response\nGSM1,a\nGSM2,b\n").samples) == ["GSM1"]
    assert list(load_expression("GSE59515", here)[0].index) == ["GSM1", "GSM3"]
    assert list(load("GSE59515", None, where={"Time Point": None}).annotations["patient"]) == ["0", "0", "1"]


def test_a_cohort_without_a_known_field_asks_for_labels(load, serve, series_matrix):
    serve("GSE20181", series_matrix("GSE20181", [["r: yes"], ["r: yes"], ["r: no"]], titles=["10A", "10B", "11A"]))
    with pytest.raises(InputError, match="labels must come from you"):
        load("GSE20181", None)
    assert load("GSE20181", None, column="r").annotations["patient"].to_dict() == {"GSM1": "10", "GSM3": "11"}


def test_a_labels_block_without_a_rule_adjusts_the_cohorts_own(load, here):
    study = replace(load(), default_labels={"rule": "outcome", "sensitive": ["CR"], "resistant": ["PD"]})
    (drug,) = Labeller(study, LabelSettings(min_per_class=2), here).label_all([])
    assert (drug.labels.tolist(), drug.skipped) == ([1, 0, 1, 0], "")


def test_each_cohorts_labels_are_a_valid_block():
    rules = {
        LabelSettings(**entry.labels.model_dump(exclude_defaults=True)).rule for entry in entries() if entry.labels
    }
    assert rules == {"outcome", "threshold"}
    assert find_entry("GSE41998").labels.sensitive == ["Yes"]


def test_a_data_set_brings_symbols_and_subsets(load, serve, mirror):
    serve("GDS360", DATA_SET.encode())
    study = load("GSE6434", None)
    assert list(study.genes) == ["TP53", "MYC"]
    np.testing.assert_array_equal(study.expression[:, 0], [6, 7, np.nan])
    assert list(study.responses["response"].isin(study.default_labels["sensitive"])) == [True, False, False]
    assert len(mirror.requests) == 1


def test_a_family_file_holds_its_own_platform(load, platform):
    table = platform().decode().partition("GPL1\n")[2]
    text = "^DATABASE = GeoMiame\n^SERIES = GSE1\n!Series_platform_id = GPL1\n^PLATFORM = GPL1\n" + table
    for name, outcome, rows in (
        ("GSM1", "CR", "1_at\tP\t1.5\n2_at\tA\t2.5"),
        ("GSM2", "PD", "2_at\tP\t4.5\n1_at\tP\t3.5"),
    ):
        text += f"^SAMPLE = {name}\n!Sample_characteristics_ch1 = result: {outcome}\n"
        text += f"!sample_table_begin\nID_REF\tABS_CALL\tVALUE\n{rows}\n!sample_table_end\n"
    study = load(text, None, column="result")
    assert (list(study.genes), study.expression.tolist()) == (["TP53", "MYC"], [[1.5, 2.5], [3.5, 4.5]])
    assert list(study.responses["response"]) == ["CR", "PD"]


def test_fetch_prints_the_characteristics_with_their_counts(serve, series_matrix, mirror):
    serve("GSE1", series_matrix("GSE1", MISALIGNED))
    app = typer.Typer()
    app.command()(command)
    assert "pcr_vs_rd: RD (2), pCR (1)\n" in CliRunner().invoke(app, ["GSE1"]).stdout
    assert mirror.requests[-1].endswith("GPL1.annot.gz")


def test_several_platforms_are_listed(serve, mirror, series_matrix):
    mirror.serve(geo_folder("GSE1"), b'<a href="GSE1-GPL1_series_matrix.txt.gz"></a> GSE1-GPL2_series_matrix.txt.gz')
    with pytest.raises(InputError, match="GSE1-GPL1, GSE1-GPL2"):
        fetch(["GSE1"])
    serve("GSE1-GPL1", series_matrix("GSE1", MISALIGNED))
    assert len(fetch(["GSE1-GPL1"])[0].samples) == 3


def test_an_empty_table_points_to_the_supplement(load, serve, series_matrix, matrix_of):
    serve("GSE1", series_matrix("GSE1", MISALIGNED, empty=True))
    assert "GSE1_counts.txt.gz" in fetch(["GSE1"])[0].remarks[0]
    with pytest.raises(InputError, match="empty table"):
        load("GSE1", None, column="pcr_vs_rd")
    assert list(load(matrix_of("biopsy 2"), "GSE1", column="pcr_vs_rd").responses.loc["biopsy 2"]) == ["pCR"]


def test_a_cohort_can_take_its_values_from_a_supplement(load, serve, mirror, series_matrix, platform):
    facts = [["post-induction (bortezomib) treatment response: x"]] * 2
    serve("GSE55145", series_matrix("GSE55145", facts, titles=["ifm67_1 a", "ifm67_2 b"], empty=True))
    serve("GPL570", platform("GPL570"))
    values = b"# one\n# two\n\n\nid\tu133pl2_id\tifm67_2\tifm67_1\n901\t1_at\t1.5\t2.5\n902\t2_at\t3.5\t4.5\n"
    mirror.serve(find_entry("GSE55145").files["expression"][0].url, gzip.compress(values))
    assert load("GSE55145", None).expression.tolist() == [[2.5, 4.5], [1.5, 3.5]]


def test_a_platform_without_an_annotation_file_uses_its_record(load, serve, mirror, series_matrix, platform):
    serve("GSE1", series_matrix("GSE1", MISALIGNED, platform="GPL2"))
    assigned = ["NM_1 // TP53 // a name /// NM_2 // TP53 // a name", "---", "NM_3 // A // x /// NM_4 // B // y"]
    mirror.serve(geo_file("GPL2").fallback_url, platform("GPL2", "gene_assignment", assigned))
    assert list(load("GSE1", None, column="age").genes) == ["TP53"]


def test_a_platform_without_symbols_is_explained(load, serve, series_matrix, platform):
    serve("GSE1", series_matrix("GSE1", MISALIGNED))
    serve("GPL1", platform(column="GB_ACC"))
    assert "names no genes" in fetch(["GSE1"])[0].remarks[0]
    with pytest.raises(InputError, match=r"data\.probes"):
        load("GSE1", None, column="age")
    assert list(load("GSE1", None, column="age", probes="keep").genes) == ["1_at", "2_at", "3_at", "4_at"]
    assert list(load("GSE1", None, column="age", probes="probe,name\n2_at,MYC\n").genes) == ["MYC"]


def test_a_probe_listed_with_two_genes_has_none(write):
    assert read_probes(write("p.csv", "probe_id,symbol\na,X\na,Y\nb,Z\n")) == {"b": "Z"}


def test_another_record_or_half_of_one_is_refused(write, serve, series_matrix):
    with pytest.raises(InputError, match="it holds GSE2 on GPL1"):
        fetch(["GSE1"], source=write("s.txt", series_matrix("GSE2", MISALIGNED)))
    serve("GSE1", series_matrix("GSE1", MISALIGNED)[:-30])
    with pytest.raises(DrugbenchError, match="cut short"):
        fetch(["GSE1"])


def test_an_import_downloads_nothing_and_says_what_is_left(write, series_matrix, mirror):
    (fetched,) = fetch(["GSE1"], source=write("s.txt", series_matrix("GSE1", MISALIGNED)))
    assert fetched.remarks == ("Still needs GPL1.annot.gz: run `drugbench fetch GPL1`.",)
    assert mirror.requests == []


def test_tcga_joins_primary_tumours_to_the_drug_tables(load, write, mirror, matrix_of, here):
    barcodes = ["TCGA-AA-0001-11", "TCGA-AA-0001-01", "TCGA-AA-0002-01", "TCGA-BB-0003-01", "TCGA-BB-0004-01"]
    mirror.serve(find_entry("TCGA-LC").files["expression"][0].url, gzip.compress(matrix_of(*barcodes).encode()))
    assert len(fetch(["TCGA-LC"])[0].remarks) == 2
    header = (
        "bcr_patient_barcode\tpharmaceutical_therapy_drug_name\ttreatment_best_response\n"
        "bcr_patient_barcode\tdrug_name\tmeasure_of_response\nCDE_ID:1\tCDE_ID:2\tCDE_ID:3\n"
    )
    tables = {
        "luad": "TCGA-AA-0001\tTaxol\tStable Disease\nTCGA-AA-0001\tCisplatin\tx\nTCGA-AA-0002\tAlimta\tx\n",
        "lusc": "TCGA-BB-0003\tpaclitaxel\t[Not Available]\nTCGA-BB-0003\tPaclitaxel\tPartial Response\n",
    }
    for project, rows in tables.items():
        fetch(["TCGA-LC"], source=write(f"nationwidechildrens.org_clinical_drug_{project}.txt", header + rows))
    study = load("TCGA-LC", None)
    assert study.responses["response"].to_dict() == {
        "TCGA-AA-0001": "Stable Disease",
        "TCGA-BB-0003": "Partial Response",
    }
    assert study.expression[:, 0].tolist() == [1.5, 3.5]
    assert list(load_expression("TCGA-LC", here)[0].index) == barcodes[1:]
