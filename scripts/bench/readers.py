"""The time and peak memory of reading each kind of file, for the `scaling` suite."""

import gzip
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from drugbench.data.load import load_expression
from drugbench.data.settings import Locations
from drugbench.data.simulate import simulate_screen
from scripts.bench.inputs import read_study, write_matrix, write_screen
from scripts.bench.measure import forked, limited
from scripts.bench.suite import Request, Row, cost, print_table

SIZES = ((60, 1000), (500, 20_000), (5000, 1000))
MOST_WORKBOOK_CELLS = 100_000
SCREENED_DRUGS = 100


def _rewritten(change: Callable[[bytes], bytes], path: Path, matrix: pd.DataFrame, separator: str = "\t") -> None:
    write_matrix(path, matrix, separator)
    path.write_bytes(change(path.read_bytes()))


def _gzipped(path: Path, genes: pd.DataFrame) -> None:
    _rewritten(partial(gzip.compress, compresslevel=1), path, genes)


def _european(path: Path, genes: pd.DataFrame) -> None:
    _rewritten(lambda text: text.replace(b".", b","), path, genes, ";")


def _gct(path: Path, genes: pd.DataFrame) -> None:
    described = genes.set_axis(pd.Index(genes.index + "\tna", name="Name\tDescription"))
    _rewritten(lambda text: b"#1.2\n%d\t%d\n" % genes.shape + text, path, described)


def _series_matrix(path: Path, genes: pd.DataFrame) -> None:
    accessions = "\t".join(genes.columns)
    head = f'!Series_title\t"Simulated"\n!Sample_geo_accession\t{accessions}\n!series_matrix_table_begin\n'
    _rewritten(lambda text: head.encode() + text + b"!series_matrix_table_end\n", path, genes.rename_axis("ID_REF"))


def _soft_family(path: Path, genes: pd.DataFrame) -> None:
    names = list(genes.index)
    with path.open("w") as file:
        file.write("^SERIES = GSE0\n")
        for sample, values in genes.items():
            file.write(f"^SAMPLE = {sample}\n!sample_table_begin\nID_REF\tVALUE\n")
            file.writelines(map("{}\t{:.3f}\n".format, names, values.tolist()))
            file.write("!sample_table_end\n")


WRITERS: dict[str, Callable[[Path, pd.DataFrame], None]] = {
    "samples_in_rows.csv": lambda path, genes: write_matrix(path, genes.T),
    "genes_in_rows.tsv.gz": _gzipped,
    "decimal_commas.csv": _european,
    "matrix.gct": _gct,
    "series_matrix.txt": _series_matrix,
    "family.soft": _soft_family,
    "workbook.xlsx": lambda path, genes: genes.round(3).to_excel(path),
}
"""Each writes a table of genes x samples."""


def _usage(request: Request, read: Callable[[], object]) -> str:
    shutil.rmtree(request.scratch / "cache", ignore_errors=True)
    return cost(limited(read, request.limit), request.limit)


def _matrix(request: Request, name: str, samples: int, genes: int) -> str:
    if name.endswith(".xlsx") and (samples * genes > MOST_WORKBOOK_CELLS or not find_spec("openpyxl")):
        return "-"
    path, known = request.scratch / name, simulate_screen(2, genes).expression.columns
    forked(lambda: WRITERS[name](path, simulate_screen(samples, genes).expression.T.rename_axis("gene")))
    return _usage(request, partial(load_expression, str(path), Locations(offline=True), genes=known, probes="keep"))


def _responses(request: Request, name: str, samples: int, genes: int) -> str:
    screen = simulate_screen(samples, 50, SCREENED_DRUGS)
    data = write_screen(request.scratch / f"{name}-{samples}", screen)
    if name == "wide_responses.csv":
        screen.ic50.to_csv(data["response"])
    return _usage(request, partial(read_study, data))


def _rows(request: Request) -> Iterator[Row]:
    readers = dict.fromkeys(WRITERS, _matrix) | dict.fromkeys(("long_responses.csv", "wide_responses.csv"), _responses)
    for name, read in readers.items():
        wanted = [size for size in SIZES if request.wants(f"{name} {size[0]}x{size[1]}")]
        if wanted:
            yield name, *(read(request, name, *size) if size in wanted else "-" for size in SIZES)


def run(request: Request) -> None:
    print_table(
        "Readers",
        f"The first load of a file, before it is in the cache. A response table has {SCREENED_DRUGS} drugs, and is "
        "joined to a matrix of 50 genes. The workbook is timed only when small, since writing a large one takes "
        "minutes, and only if openpyxl is installed.",
        ["Samples x genes", *(f"{samples:,} x {genes:,}" for samples, genes in SIZES)],
        _rows(request),
    )
