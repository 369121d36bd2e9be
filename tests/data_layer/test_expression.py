import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from drugbench.data import cache, matrix
from drugbench.data.load import load_expression, load_view
from drugbench.errors import InputError

SAMPLES = ["A1", "B2", "C3", "D4"]


def random_matrix(draw, genes=200):
    values = draw(np.random.default_rng(0), (4, genes))
    return pd.DataFrame(values, SAMPLES, [f"G{i}" for i in range(genes)]).rename_axis("sample")


def test_a_square_matrix_is_oriented_by_its_samples(load):
    frame = random_matrix(lambda rng, size: rng.normal(7, 1, size), genes=4).rename_axis("")
    for text in (frame.to_csv(), frame.T.to_csv()):
        np.testing.assert_allclose(load(text).expression, frame, rtol=1e-6)


def test_numbered_samples_are_not_taken_for_entrez_ids(load):
    study = load("gene,1,2\n1,5.5,6.5\n2,7.5,8.5\n9,1.5,2.5\n", "sample,response\n1,CR\n2,PD\n")
    assert study.expression.tolist() == [[5.5, 7.5, 1.5], [6.5, 8.5, 2.5]]


def test_a_gap_stays_missing_and_a_mostly_missing_gene_is_counted(load):
    study = load("gene,A1,B2,C3,D4\nTP53,1.5,NA,-Inf,2.5\nMYC,#N/A,,null,3.5\nKRAS,1,2,3,4\n")
    assert list(study.genes) == ["TP53", "KRAS"]
    np.testing.assert_array_equal(study.expression[:, 0], [1.5, np.nan, np.nan, 2.5])
    assert any("dropped 1 genes" in guess for guess in study.guesses)


def test_a_sample_without_values_is_left_out_with_its_reason(load):
    matching = load("gene,A1,B2,C3\nTP53,1.5,,2\nMYC,2.5,,3\n").matching.set_index("sample")
    assert matching.loc["B2", ["used", "reason"]].tolist() == [False, "every value is missing"]


def test_repeated_symbols_are_averaged_and_doubtful_ones_dropped(load):
    study = load("gene,A1,B2\nMYC,1,2\n,5,5\nA /// B,6,6\nTP53,7,8\nMYC,3,\n---,9,9\n")
    assert list(study.genes) == ["MYC", "TP53"]
    assert study.expression.tolist() == [[2, 7], [2, 8]]
    assert any("dropped 3 rows" in guess for guess in study.guesses)


def test_dates_become_symbols_only_where_one_gene_fits(load):
    study = load("gene,A1,B2\n2-Sep,1,1\n1-Mar,2,2\n2-Mar,3,3\nMARC2,4,4\n2021-03-07,5,5\nDec-01,6,6\n")
    assert list(study.genes) == ["SEPT2", "MARCH2", "MARC2", "MARCH7", "DEC1"]
    assert any("1-Mar (gene 2)" in guess for guess in study.guesses)


@pytest.mark.parametrize(
    ("draw", "expected", "verdict"),
    [
        (lambda rng, size: rng.normal(7, 2, size), lambda x: x, "as they are"),
        (lambda rng, size: rng.normal(0, 1, size), lambda x: x, "as they are"),
        (lambda rng, size: rng.normal(0, 200, size), lambda x: x, "as they are"),
        (lambda rng, size: rng.lognormal(5, 1, size), lambda x: np.log2(x + 1), "linear"),
        (lambda rng, size: rng.lognormal(5, 1, size) - 30, lambda x: np.log2(x.clip(0) + 1), "linear"),
        (
            lambda rng, size: rng.poisson(rng.lognormal(3, 2, size)),
            lambda x: np.log2(x / x.sum(axis=1, keepdims=True) * 1e6 + 1),
            "counts",
        ),
    ],
)
def test_the_scale_is_decided_from_the_values_and_recorded(load, draw, expected, verdict):
    frame = random_matrix(draw)
    study = load(frame.to_csv())
    np.testing.assert_allclose(study.expression, expected(frame.to_numpy()), rtol=1e-5, atol=1e-5)
    assert any(verdict in guess for guess in study.guesses)


def test_one_wild_value_does_not_log_a_matrix_twice(load):
    assert load("gene,A1,B2,C3\nTP53,7.5,8.5,9999\nMYC,1.5,2.5,3.5\n").expression[0, 0] == 7.5


def test_the_scale_can_be_overridden_but_not_absurdly(load):
    assert load("gene,A1,B2\nTP53,1000,1\nMYC,3000,3\n", scale="as_is").expression[0, 0] == 1000
    assert load("gene,A1,B2\nTP53,7,1\nMYC,3,3\n", scale="linear").expression.tolist() == [[3, 2], [1, 2]]
    with pytest.raises(InputError, match="negative"):
        load("gene,A1,B2\nTP53,-1,1\nMYC,3,-3\n", scale="linear")


def test_a_patients_counts_do_not_depend_on_who_else_is_in_the_file(write, here):
    frame = random_matrix(lambda rng, size: rng.poisson(rng.lognormal(3, 2, size))).astype(float)
    frame.iloc[1:, 0] = np.nan
    together, _ = load_expression(write("all.csv", frame.to_csv()).name, here)
    alone, _ = load_expression(write("one.csv", frame.iloc[:1].T.to_csv()).name, here, genes=frame.columns)
    pd.testing.assert_frame_equal(alone, together.iloc[:1], check_exact=True)


def test_expression_alone_equals_the_cohorts(load, here):
    frame = random_matrix(lambda rng, size: rng.lognormal(5, 1, size)).iloc[::-1]
    study = load(frame.to_csv(), "sample,response\nB2,CR\n", cohort=True)
    alone, _ = load_expression("expression.csv", here, genes=study.genes)
    assert list(alone.index) == list(study.samples) == SAMPLES
    assert alone.to_numpy().dtype == np.float32
    np.testing.assert_array_equal(alone, study.expression)


def test_ids_of_another_kind_still_orient_a_matrix(write, here):
    found, _ = load_expression(write("e.csv", ",ENSG01.2,ENSG02.1\nx,1.5,2.5\n").name, here, genes=pd.Index(["TP53"]))
    assert list(found.index) == ["x"]


def test_an_orientation_without_evidence_is_not_guessed(write, here):
    with pytest.raises(InputError, match="top left cell"):
        load_expression(write("e.csv", ",a,b\nx,1.5,2.5\ny,1,2\nz,3,4\n").name, here)


@pytest.mark.parametrize(
    "text",
    [
        "#1.2\n2\t2\nName\tDescription\tA1\tB2\n7157_at\tTP53\t1.5\t2.5\n4609_at\tMYC\t3.5\t4.5\n",
        "#1.2\n2\t2\nName\tDescription\tA1\tB2\nTP53\tna\t1.5\t2.5\nMYC\tna\t3.5\t4.5\n",
        "#1.3\n2\t2\t1\t1\nid\tgc\tA1\tB2\nage\tna\t50\t60\nTP53\t0.4\t1.5\t2.5\nMYC\t0.5\t3.5\t4.5\n",
        "Hugo_Symbol\tEntrez_Gene_Id\tA1\tB2\nTP53\t7157\t1.5\t2.5\nMYC\t4609\t3.5\t4.5\n",
        "probe,A1,B2,symbol\np1,1.5,2.5,TP53\np2,3.5,4.5,MYC\n",
        '"","gene","A1","B2"\n"1","TP53",1.5,2.5\n"2","MYC",3.5,4.5\n',
        ",run,sample,default,TP53,MYC\n0,r1,A1,Yes,1.5,3.5\n1,r2,B2,Yes,2.5,4.5\n",
    ],
    ids=["gct", "gct without symbols", "gct 1.3", "cBioPortal", "symbols last", "R's row numbers", "DepMap"],
)
def test_columns_beside_the_values_are_not_taken_for_samples(load, text):
    study = load(text, cohort=True)
    assert list(study.genes) == ["TP53", "MYC"]
    assert study.expression.tolist() == [[1.5, 3.5], [2.5, 4.5]]


def test_views_are_aligned_and_never_logged(load, write, here):
    write("copies.csv", "gene,d4,a1,Z9\nMYC,400,200,1\nKRAS,90,80,1\n")
    study = load(views={"copies": "copies.csv"})
    np.testing.assert_array_equal(study.views["copies"]["MYC"], [200, np.nan, np.nan, 400])
    alone = load_view("copies.csv", here, pd.Index(["KRAS", "absent"]))
    np.testing.assert_array_equal(alone.loc["a1"], [80, np.nan])


def test_a_study_cannot_be_changed(load):
    study = load(response="line,X\nA1,1.5\nB2,2.5\n", measure="ic50")
    for cells in (study.expression, study.responses.iloc):
        with pytest.raises(ValueError, match="read-only"):
            cells[0, 0] = 0
    assert study.expression.flags.c_contiguous


@pytest.fixture
def parses(monkeypatch):
    """Cache even small files, and count the times that one is parsed."""
    calls, open_sheet = [], matrix.open_sheet
    monkeypatch.setattr(cache, "_WORTH_CACHING", 0)
    monkeypatch.setattr(matrix, "open_sheet", lambda path: calls.append(path) or open_sheet(path))
    return calls


def test_a_matrix_is_parsed_again_only_when_it_or_the_parser_changes(write, parses, monkeypatch):
    path = write("m.csv", "gene,a\nTP53,1.5\n")
    assert matrix.read_matrix(path).values == matrix.read_matrix(path).values == 1.5
    assert len(parses) == 1
    stamp = path.stat().st_mtime_ns
    os.utime(write("m.csv", "gene,a\nTP53,2.5\n"), ns=(stamp, stamp))
    assert matrix.read_matrix(path).values == 2.5
    monkeypatch.setattr(cache, "_parser_version", lambda: "next")
    matrix.read_matrix(path)
    assert len(parses) == 3


def test_a_broken_or_unwritable_cache_is_no_error(write, parses, own_cache, monkeypatch):
    path = write("m.csv", "gene,a\nTP53,1.5\n")
    matrix.read_matrix(path)
    for entry in own_cache.glob("parsed/*.npz"):
        entry.write_bytes(entry.read_bytes()[:100])
    assert matrix.read_matrix(path).values == 1.5
    monkeypatch.setenv("DRUGBENCH_DATA", str(path / "below a file"))
    assert matrix.read_matrix(path).values == 1.5
    assert len(parses) == 3


def test_the_cache_stays_within_its_size(write, parses, own_cache, monkeypatch):
    monkeypatch.setattr(cache, "MAX_PARSED_BYTES", 250_000)
    for value in range(5):
        matrix.read_matrix(write("m.csv", f"gene,a\nTP53,{value}\n"))
    assert len(list(own_cache.glob("parsed/*"))) == 2


def test_loading_imports_nothing_heavy():
    code = "import sys, drugbench.data.load, drugbench.data.pubmed, drugbench.pipeline.fetch; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "sklearn", "requests", "scipy"} & {*modules}
