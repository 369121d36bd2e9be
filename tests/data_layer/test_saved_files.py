"""Files as people and spreadsheets save them give the clean file's Study, or an error that names the cause."""

import gzip
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from drugbench.data import files, matrix, tables
from drugbench.data.tables import find_column, read_records, read_table, to_numbers
from drugbench.errors import InputError

EXPRESSION = "gene,Aé1,B2,C3\nTP53,7.25,8.5,6.125\nEGFR,3.5,,9.5\nMYC,10.5,11.25,-0.75\nKRAS,1.5,2.5,3.5\n"
SCREEN = "cell_line,drug,ic50\nAé1,X,0.25\nB2,X,12.5\nC3,X,1.5\nAé1,Y,3.5\nB2,Y,\n"
OUTCOMES = "sample,response,age\nAé1,CR,50.5\nB2,PD,61\nC3,CR,47\n"


def on_header(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


def zipped(text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", text)
        archive.writestr("__MACOSX/._table.csv", "junk")
    return packed.getvalue()


def workbook(text, sheets=1):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for _ in range(sheets):
        sheet = book.create_sheet()
        for line in ["A title", "", *text.splitlines()]:
            sheet.append([None] + [float(c) if re.fullmatch(r"-?[\d.]+", c) else c or None for c in line.split(",")])
    book.save(packed := io.BytesIO())
    return packed.getvalue()


SAVED = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "padded header": on_header(lambda header: " " + header.replace(",", " , ")),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n") + ",,\n",
    "title": lambda text: "Results of March\n" + text,
    "title with a comma": lambda text: "Results, March\n\n" + text,
    "title padded with commas": lambda text: "Results,,\n" + text,
    "comments": lambda text: "# made by a script, version 2, in March\n" + text,
    "all quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "trailing separators below the header": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "R's write.table": lambda text: re.sub(r"(?m),(?=,|$)", ",NA", text).replace(",", " ").partition(" ")[2],
    "gzip under a plain name": lambda text: gzip.compress(text.encode()),
    "zip": zipped,
    "xlsx": workbook,
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_expression_and_outcomes_read_the_same_however_saved(load, save):
    for study in (load(save(EXPRESSION), OUTCOMES), load(EXPRESSION, save(OUTCOMES))):
        assert list(study.samples) == ["Aé1", "B2", "C3"]
        assert list(study.genes) == ["TP53", "EGFR", "MYC", "KRAS"]
        expected = [[7.25, 3.5, 10.5, 1.5], [8.5, np.nan, 11.25, 2.5], [6.125, 9.5, -0.75, 3.5]]
        np.testing.assert_array_equal(study.expression, expected)
        assert list(study.responses["response"]) == ["CR", "PD", "CR"]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_screen_reads_the_same_however_saved(load, save):
    responses = load(EXPRESSION, save(SCREEN), measure="ic50").responses
    assert list(responses.columns) == ["X", "Y"]
    np.testing.assert_array_equal(responses, [[0.25, 3.5], [12.5, np.nan], [1.5, np.nan]])


def test_totals_are_neither_genes_nor_samples_nor_drugs(load):
    expression = "B2,C3,Mean,gene\n1.5,2.5,2,TP53\n3.5,\u22124.5,-0.5,MAX\n5,-2,1.5,Total\n"
    study = load(expression, "line,X,Average\nB2,1,1\nC3,3,3\nMean,2,2\n", measure="auc", cohort=True)
    assert (list(study.genes), study.expression.tolist()) == (["TP53", "MAX"], [[1.5, 3.5], [2.5, -4.5]])
    assert study.responses.to_dict() == {"X": {"B2": 1, "C3": 3}}


def test_a_drug_typed_in_several_ways_is_one_drug(load):
    screen = "line,drug,auc\nAe\u03011,PLX-4720,1\nB2,plx 4720.,2\nC3,\uff30LX4720,3\nB2,(+)-Q,1\nB2,(-)-Q,1\n"
    study = load(EXPRESSION, screen, measure="auc")
    assert study.responses.count().to_dict() == {"(+)-Q": 1, "(-)-Q": 1, "PLX-4720": 3}
    assert len(study.samples) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("cell", ["\u22124", "6 \xb5m \u2116", "\xc3\xa9", "\u4ea7\u73b2", "\xdf"])
def test_unicode_is_never_taken_for_windows_1252(write, monkeypatch, cell, encoding):
    monkeypatch.setattr(files, "_HEAD", 12)
    text = "\ufeff" * (encoding == "utf-16-be") + f"a,b\nx,{cell}\ny,{cell}\n"
    assert read_table(write("t.csv", text.encode(encoding)))["b"].tolist() == [cell, cell]


def test_headings_match_in_any_case(load):
    study = load(on_header(str.upper)(EXPRESSION), on_header(str.upper)(SCREEN), measure="ic50", drug_column="Drug")
    assert study.responses.loc["B2", "X"] == 12.5
    assert len(study.samples) == 3


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (EXPRESSION.replace("11.25", "high"), "line 4, column `B2`: `high` is not a number"),
        (EXPRESSION.replace("11.25", '"11,25"'), "`11,25` is not a number"),
        (EXPRESSION.replace(",3.5\n", "\n"), "line 5: 3 cells, but the header has 4"),
        ("gene;B2;C3\nTP53;1.234;987\nMYC;12.500;45\n", "`1.234`, the `.` may mark decimals or thousands"),
        ("gene\tB2\tC3\nTP53\t1,234\t987\nMYC\t12\t45\n", "`1,234`, the `,` may mark decimals or thousands"),
        (EXPRESSION.partition("\n")[2], "Add a header row"),
        ("B2,C3\n1.5,2.5\n3.5,4.5\n", "no names in its first column"),
        ("gene,B2,C3\n", "header but no rows"),
        ("\n\n", "holds no table"),
        ("<!DOCTYPE html>\n<html></html>\n", "is a web page"),
        (gzip.compress(EXPRESSION.encode())[:-12], "damaged or cut short"),
        (bytes(range(256)), "Save it as CSV in UTF-8"),
        (workbook(EXPRESSION, sheets=2), "several sheets"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_doubtful_matrix_is_refused_with_its_cause(load, expression, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(expression, OUTCOMES)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ("Aé1,CR\nB2,PD\nC3,CR\n", "Add a header row"),
        (OUTCOMES + "D4,CR,50,more\n", "line 5: 4 cells"),
        (OUTCOMES.replace("PD", '"PD'), "never closed"),
        (OUTCOMES.replace("age", "response"), "several columns named `response`"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(load, response, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(EXPRESSION, response)


def test_a_table_is_text_with_its_line_numbers(write):
    table = read_table(write("t.csv", 'Title\n Drug , Cmax (uM),note\nNA,"1,5","two\nlines"\n\n007,oops\n'))
    assert table.to_numpy().tolist() == [["NA", "1,5", "two\nlines"], ["007", "oops", ""]]
    with pytest.raises(InputError, match=r"t.csv, column `Cmax \(uM\)`, line 6: `oops`"):
        to_numbers(table, find_column(table, "cmax_um"))


def test_records_have_the_names_and_types_asked_for(write):
    records = read_records(
        write("t.csv", "DRUG;Cmax\nx;1,5\n;NA\n"), text=["drug"], numbers=["cmax"], optional=["source"]
    )
    assert records.fillna(-1).to_dict("list") == {"drug": ["x", -1], "cmax": [1.5, -1]}


def test_the_block_parser_agrees_with_pandas_on_a_random_matrix(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "_BLOCK", 100)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 17)) * 10.0 ** rng.integers(-8, 8, (90, 17))).mask(
        rng.random((90, 17)) < 0.1
    )
    frame.rename(index="g{}".format, columns="s{}".format).to_csv(tmp_path / "m.csv")
    np.testing.assert_allclose(matrix.read_matrix(tmp_path / "m.csv").values, frame, rtol=2e-7)


def test_the_limits_lie_above_the_largest_real_matrices():
    matrix.check_size(60_000, 11_000, "a file")
    matrix.check_size(11_000, 60_000, "a file")


def test_too_many_columns_are_refused_from_the_header(load):
    with pytest.raises(InputError, match="too large"):
        load("gene" + ",s" * matrix.MAX_AXIS + "\nTP53" + ",1" * matrix.MAX_AXIS + "\n")


def test_too_many_values_are_refused_before_they_are_parsed(write, monkeypatch):
    monkeypatch.setattr(matrix, "MAX_VALUES", 1000)
    monkeypatch.setattr(matrix, "_COUNT_AHEAD", 200)
    with pytest.raises(InputError, match="too large"):  # The short row is never reached.
        matrix.read_matrix(write("m.csv.gz", "gene,a,b\n" + "x,1,2\n" * 150 + "x,1\n" + "x,1,2\n" * 5000))


@pytest.mark.parametrize(("module", "limit"), [(files, "MAX_LINE"), (files, "MAX_LINES"), (tables, "MAX_TABLE_CELLS")])
def test_a_table_past_a_limit_is_refused(write, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read_table(write("t.csv", OUTCOMES))
