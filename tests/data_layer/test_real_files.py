"""The providers' own files, served from a loopback mirror where a catalogue entry names them."""

import gzip
import hashlib
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from drugbench.data.catalogue import find_entry, geo_file
from drugbench.data.drugs import drug_key, find_drug
from drugbench.data.genes import align_genes, load_gene_list
from drugbench.data.geo import read_probes, read_samples
from drugbench.data.load import load_expression, load_study
from drugbench.data.settings import DataSettings, Locations
from drugbench.errors import InputError
from drugbench.pipeline.fetch import fetch

CCLE = "ccle/CCLE_NP24.2009_Drug_data_2015.02.24.csv.gz"
GDSC = "gdsc/expr_gdsc_6163genes.csv.gz"


@pytest.fixture
def there(real_data):
    return Locations(base=real_data)


@pytest.fixture
def served(real_data, mirror, lab_catalogue):
    """The built-in pin of `ccle-response` holds; other releases stand in for the other entries, under new pins."""
    mirror.serve(find_entry("ccle-response").all_files[0].url, gzip.decompress((real_data / CCLE).read_bytes()))
    pins = {}
    for name, role, path in (
        ("depmap-expression", "expression", "ccle/expr_depmap_log2tpm_535genes.csv.gz"),
        ("depmap-models", "ids", "ids/Model_24Q2.csv.gz"),
        ("gene-ids", "gene_ids", "genes/genes.tsv.gz"),
        ("go-pro-apoptotic", "gene_list", "genes/apoptosis_go_direct.tsv.gz"),
    ):
        url, content = find_entry(name).all_files[0].url, (real_data / path).read_bytes()
        mirror.serve(url, content)
        pins[name] = {"files": {role: {"url": url, "sha256": hashlib.sha256(content).hexdigest()}}}
    lab_catalogue(pins)
    for accession in ("GDS360", "GSE14520-GPL571", "GSE42872", "GSE99709", "GPL97"):
        mirror.serve(geo_file(accession).url, (real_data / "geo" / geo_file(accession).filename).read_bytes())


def test_ccle_loads_offline_from_catalogue_names_after_fetch(served, real_data):
    fetch(["ccle-response", "depmap-expression"])
    settings = DataSettings(expression="depmap-expression", response="ccle-response", measure="ic50")
    study = load_study(settings, Locations(offline=True))
    raw = pd.read_csv(real_data / CCLE).pivot(index="CCLE Cell Line Name", columns="Compound", values="IC50 (uM)")
    np.testing.assert_allclose(study.responses, raw.loc[study.responses.index, study.responses.columns])
    assert (study.responses.shape, len(study.samples)) == ((504, 24), 475)
    assert study.capped[raw == 8].all(axis=None)
    assert len({drug_key(drug) for drug in study.responses}) == 24


def drugbench(*arguments):
    command = [sys.executable, "-c", "from drugbench.cli import main; main()", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_fetch_then_crossval_works_from_catalogue_names_alone(served, write, tmp_path):
    config = {
        "data": {"expression": "depmap-expression", "response": "ccle-response", "measure": "activity_area"},
        "drugs": ["selumetinib"],
        "labels": {"rule": "median"},
        "models": ["gaussian_nb"],
        "cv": {"repeats": 1},
    }
    drugbench("fetch", "ccle-response", "depmap-expression")
    path = write("c.yaml", yaml.safe_dump(config))
    drugbench("crossval", path, "--offline", "--jobs", 1, "--out", tmp_path / "run")
    assert pd.read_csv(tmp_path / "run/summary.csv").set_index("model").loc["gaussian_nb", "auc"] > 0.6


def test_gds360_serves_as_a_test_cohort(served, real_data, write, tmp_path):
    screen = {"expression": GDSC, "response": "gdsc/release5_ln_ic50.csv.gz"}
    config = {
        "data": {role: str(real_data / path) for role, path in screen.items()} | {"measure": "ln_ic50"},
        "drugs": ["Docetaxel"],
        "models": ["ridge"],
        "harmonize": "combat",
        "test": [{"name": "trial", "data": {"expression": "GDS360"}}],
    }
    drugbench("fit", write("c.yaml", yaml.safe_dump(config)), "--jobs", 1, "--out", tmp_path / "run")
    predictions = pd.read_csv(tmp_path / "run/test_predictions.csv").query("model == 'ridge'")
    assert predictions["label"].value_counts().to_dict() == {"resistant": 14, "sensitive": 10}
    assert predictions["score"].nunique() == 24


def test_gds360_is_a_log_scale_cohort_that_shares_genes_with_gdsc(served, there):
    study = load_study(DataSettings(expression="GDS360"), there, cohort=True)
    assert len(study.samples) == 24
    assert study.responses["response"].isin(study.default_labels["sensitive"]).sum() == 10
    assert 2 < np.nanmin(study.expression) < np.nanmax(study.expression) < 16
    assert len(align_genes(load_expression(GDSC, there)[0].columns, study.genes, there)[0]) > 2000


def test_gse20194s_misaligned_rows_give_the_published_counts(real_data, load, matrix_of):
    path = real_data / "layouts/GSE20194_pdata.tsv.gz"
    entry = find_entry("GSE20194")
    study = load(matrix_of(*read_samples(path)["geo_accession"]), str(path), **entry.samples, **entry.response)
    assert study.responses["response"].value_counts().to_dict() == {"RD": 222, "pCR": 56}
    assert study.annotations["patient"].nunique() == 248


def test_series_matrices_and_platforms(served, real_data, there):
    fetch(["GPL6244"], source=real_data / "geo/GPL6244_probe2symbol.csv.gz")
    assert load_expression("GSE42872", there)[0].loc["GSM1052615", "SAMD11"] > 0
    assert (
        "GPL571.annot.gz"
        in fetch(["GSE14520-GPL571"], source=real_data / "geo/GSE14520-GPL571_series_matrix.txt.gz")[0].remarks[0]
    )
    assert "empty table" in fetch(["GSE99709"])[0].remarks[0]
    assert read_probes(fetch(["GPL97"])[0].paths[0])["200000_s_at"] == "PRPF8"
    assert read_probes(fetch(["GPL96"], source=real_data / "geo/GPL96.soft.gz")[0].paths[0])["1007_s_at"] == "DDR1"


def test_ensembl_ids_meet_symbols_and_go_lists_load(served, there):
    ensembl = load_expression("ccle/expr_ccle_rnaseq_791genes.csv.gz", there)[0].columns
    assert ensembl[align_genes(pd.Index(["ISG15"]), ensembl, there)[1]].tolist() == ["ENSG00000187608"]
    assert len(load_gene_list("go-pro-apoptotic", there)) == 297


def test_gdscs_numbered_drugs_are_named_and_kept_apart(there):
    names = "gdsc/Screened_Compounds_v17.3.tsv.gz"
    study = load_study(DataSettings(expression=GDSC, response="gdsc/IC50_v17.csv.gz", drug_names=names), there)
    assert study.responses.shape == (988, 265)
    assert find_drug("Tarceva", study) == "Erlotinib"
    with pytest.raises(InputError, match=r"Selumetinib \(1062\), Selumetinib \(1498\)"):
        find_drug("AZD6244", study)


@pytest.mark.parametrize(
    ("path", "sample", "gene", "value"),
    [
        ("CCLE_Expression_Entrez_2012-09-29.toy.gct.gz", "NCIH524_LUNG", "EGFR", 4.77),
        ("RECONSTRUCTED.Cell_line_RMA_proc_basalExp.txt.gz", "DATA.906826", "TSPAN6", 7.63),
        ("RECONSTRUCTED.OmicsExpressionProteinCodingGenesTPMLogp1.csv.gz", "ACH-001113", "CREBBP (1387)", 4.09),
    ],
)
def test_upstream_layouts(there, path, sample, gene, value):
    assert load_expression(f"layouts/{path}", there)[0].loc[sample, gene] == pytest.approx(value, abs=0.01)


@pytest.mark.parametrize(
    ("name", "verdict"), [("TransNEO_her2_chemo_trastuzumab", "counts"), ("TCGA-LGG_temozolomide", "as they are")]
)
def test_real_scales_are_recognised(there, name, verdict):
    assert any(verdict in guess for guess in load_expression(f"cohorts/{name}.expr.csv.gz", there)[1])
