"""GEO's formats: series matrices, data sets, family SOFT files and platforms."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from drugbench.data import cache, files
from drugbench.data.headings import ENTREZ_COLUMNS, SYMBOL_COLUMNS
from drugbench.data.matrix import MAX_LABEL, Matrix, check_size, parse_block, read_matrix
from drugbench.data.sheets import is_geo, open_sheet, split
from drugbench.data.tables import name_key, read_table
from drugbench.errors import InputError, examples

Sample = dict[str, list[str]]
"""GEO's fields for one sample, such as `title` and `characteristics_ch1`, each with its values."""

_PLAIN_FIELDS = {"title": "title", "source_name_ch1": "source_name", "description": "description"}


def _field(line: str) -> tuple[str, list[str]]:
    """A line of metadata: `!key = value` in SOFT, or `!key` and a cell for each sample in a series matrix."""
    if match := re.match(r"(\S+) =(.*)", line):
        return match[1], [match[2].strip()]
    key, *cells = (cell.strip().strip('"').strip() for cell in line.split("\t"))
    return key, cells


def _header(path: Path) -> dict[str, list[str]]:
    """The values of each field above the first table."""
    header: dict[str, list[str]] = defaultdict(list)
    for line in takewhile(lambda line: not line.rstrip().endswith("_table_begin"), files.lines(path)):
        key, values = _field(line)
        header[key.casefold()] += values
    return header


def _is_family(path: Path) -> bool:
    return "^series" in _header(path)


def _platforms(header: dict[str, list[str]]) -> list[str]:
    # The matrix of one platform still lists all of its series' platforms under `Series_platform_id`.
    keys = ("!sample_platform_id", "!dataset_platform", "!series_platform_id", "!annotation_platform", "^platform")
    return next((sorted(set(header[key]) - {""}) for key in keys if header[key]), [])


def fault(path: Path, accession: str) -> str | None:
    """Why this is not GEO's file for the accession, if it is not."""
    if not is_geo(path):
        if accession.startswith("GPL") and len(open_sheet(path).header) > 1:
            return None if _gene_column(open_sheet(path).header) is not None else "it has no column of genes"
        return "it is not in one of GEO's formats"
    header = _header(path)
    records = [*header["!series_geo_accession"], *header["^dataset"]]
    held = records + _platforms(header)
    if not {*accession.split("-")} <= {*held} or (accession.startswith("GPL") and records):
        return f"it holds {' on '.join(dict.fromkeys(held)) or 'no record'}"
    ends = [
        line.rstrip().endswith("_table_end") for line in files.lines(path) if re.match(r"!\w+_table_(begin|end)", line)
    ]
    return "it was cut short" if ends and not ends[-1] else None


def _characteristic(text: str) -> tuple[str, str]:
    """Split `key: value` or `key = value`. Keys hold both marks within brackets: `pcr (1: yes, 0: no): 1`."""
    for separator in (r": | = |:$| =$", r":"):
        for match in re.finditer(separator, text):
            key = text[: match.start()]
            if key.count("(") <= key.count(")") and key.count("[") <= key.count("]"):
                return key.strip(), text[match.end() :].strip()
    return "characteristics", text


def _series_samples(lines: Iterable[str]) -> list[Sample]:
    samples: list[Sample] = []
    for key, cells in map(_field, takewhile(lambda line: not line.startswith("!series_matrix_table"), lines)):
        if key.startswith("!Sample_"):
            samples += [defaultdict(list) for _ in cells[len(samples) :]]
            for sample, cell in zip(samples, cells, strict=False):
                sample[key.removeprefix("!Sample_")].append(cell)
    return samples


def _soft_samples(lines: Iterable[str]) -> list[Sample]:
    """A family file describes each sample in turn; a data set lists the samples of each subset."""
    records: list[Sample] = [defaultdict(list)]
    samples: dict[str, Sample] = {}
    for key, (value, *_) in (_field(line) for line in lines if line.startswith(("^", "!", "#GSM")) and " =" in line):
        if key.startswith("^"):
            records.append(defaultdict(list))
        if key == "^SAMPLE":
            samples[value] = records[-1]
        elif key.startswith("#"):
            title, _, source = value.partition(": ")[2].partition("; src: ")
            samples[key[1:]] = defaultdict(list, title=[title], source_name_ch1=[source])
        else:
            records[-1][key.removeprefix("!Sample_")].append(value)
    for subset in (record for record in records if "!subset_sample_id" in record):
        fact = f"{' '.join(subset['!subset_type'])}: {' '.join(subset['!subset_description'])}"
        for name in ",".join(subset["!subset_sample_id"]).split(","):
            samples.setdefault(name.strip(), defaultdict(list))["characteristics_ch1"].append(fact)
    return [sample | {"geo_accession": [name]} for name, sample in samples.items()]


def _facts(cells: Iterable[str], headings: dict[str, str]) -> dict[str, str]:
    """One sample's characteristics by key, since the row that holds a key differs from sample to sample."""
    facts: dict[str, list[str]] = defaultdict(list)
    for key, value in (_characteristic(cell) for cell in cells if cell and cell != "NA"):
        facts[headings.setdefault(key.casefold(), key)].append(value)
    return {key: "; ".join(dict.fromkeys(values)) for key, values in facts.items()}


def read_samples(path: Path) -> pd.DataFrame:
    """As `read_table`, but a GEO file, or GEOquery's export of one, gives a column for each characteristic."""
    headings = {name: f"{name} (characteristic)" for name in ("sample", *_PLAIN_FIELDS.values())}
    if not is_geo(path):
        table = read_table(path)
        if not (packed := [column for column in table.columns if column.startswith("characteristics_ch1")]):
            return table
        facts = pd.DataFrame([_facts(row, headings) for row in table[packed].to_numpy()], table.index, dtype=object)
        plain = table.drop(columns=[*packed, *facts.columns.intersection(table.columns)])
        samples = plain.rename(columns={"source_name_ch1": "source_name"}).join(facts.fillna(""))
        samples.attrs = table.attrs
        return samples
    is_series = next(files.lines(path)).lstrip('"').startswith("!")
    rows = [
        {"sample": "".join(sample["geo_accession"])}
        | {name: "; ".join(filter(None, sample[field])) for field, name in _PLAIN_FIELDS.items()}
        | _facts([*sample["characteristics_ch1"], *sample["characteristics_ch2"]], headings)
        for sample in (_series_samples if is_series else _soft_samples)(files.lines(path))
    ]
    if not rows:
        raise InputError(f"{path.name} describes no samples.", "Use a series matrix, a family file or a data set.")
    samples = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object).fillna("")
    samples.attrs = {"file": path.name}
    return samples


def _sample_values(rows: list[str], first_line: int, name: str, file: str) -> pd.Series:
    text = io.BytesIO("\n".join(rows).encode())
    probe = rows[0].partition("\t")[0]
    table = pd.read_csv(
        text, sep="\t", quoting=3, usecols=[probe, "VALUE"], dtype={probe: object}, index_col=False, low_memory=False
    )
    values = table.VALUE.to_numpy()
    if values.dtype.kind not in "if":  # A rarer way to write a missing value, or a bad cell to point at.
        values = parse_block(list(enumerate(map(str, values), first_line + 1)), [name], ".", file)[:, 0]
    column = pd.Series(values, pd.Index(table[probe], dtype=object), dtype=np.float32)
    return column if column.index.is_unique else column.groupby(level=0, sort=False).mean()


def _sample_tables(path: Path) -> Iterator[tuple[str, pd.Series]]:
    name, number, lines = "", 0, files.lines(path)
    for line in lines:
        number += 1
        if line.startswith("^SAMPLE"):
            name = _field(line)[1][0]
        elif line.startswith("!sample_table_begin"):
            rows = list(takewhile(lambda row: row[:1] != "!", lines))
            if len(rows) > 1 and "VALUE" in rows[0].split("\t"):
                yield name, _sample_values(rows, number + 1, name, path.name)
            number += len(rows) + 1


def _family_matrix(path: Path) -> cache.Arrays:
    columns = {}
    for name, values in _sample_tables(path):
        columns[name] = values
        check_size(len(values), len(columns), path.name)
    table = pd.DataFrame(columns)
    return {
        "values": table.to_numpy(np.float32, copy=True),
        "samples": np.array(list(columns)),
        "probes": np.array(list(table.index)),
    }


def _no_values(path: Path) -> InputError:
    header = _header(path)
    supplements = [url for url in header["!series_supplementary_file"] if url]
    return InputError(
        f"{path.name} describes its samples but has an empty table, as is usual for RNA-seq.",
        f"The values may be in: {examples(supplements)}" if supplements else "The values may be on its page at GEO.",
        "Download them, name that file as `expression`, and keep this series as `response`.",
    )


def read_expression(path: Path) -> Matrix:
    """As `read_matrix`, but also for GEO's family files, and with an explanation for an empty table."""
    if not is_geo(path):
        return read_matrix(path)
    if not _is_family(path):
        if not open_sheet(path).head:
            raise _no_values(path)
        return read_matrix(path)
    if len(platforms := _platforms(_header(path))) > 1:
        raise InputError(f"{path.name} mixes the platforms {', '.join(platforms)}.", "Use the series matrix of one.")
    arrays = cache.parsed(path, _family_matrix)
    if not arrays["values"].size:
        raise _no_values(path)
    return Matrix(path.name, arrays["values"], arrays["samples"].tolist(), {"ID_REF": arrays["probes"].tolist()})


def probes_source(path: Path) -> str | Path | None:
    """What names the genes of a file's probes: a platform, the file itself, or nothing if it has symbols."""
    if not is_geo(path) or (header := _header(path))["^dataset"]:
        return None
    return path if "^series" in header else next(iter(_platforms(header)), None)


def _gene_column(header: list[str]) -> int | None:
    keys = [name_key(name) for name in header]
    names = map(name_key, (*SYMBOL_COLUMNS, "gene_assignment", "gene", *ENTREZ_COLUMNS))
    return next((keys.index(name, 1) for name in names if name in keys[1:]), None)


def _one_gene(cell: str) -> str:
    """The one gene in `A /// A`, or in Affymetrix's `NM_1 // A // its name /// NM_2 // A // its name`; else blank."""
    parts = [part.split(" // ") for part in cell.split("///")]
    genes = {fields[len(fields) > 1].strip(' "') for fields in parts} - {"---", ""}
    return genes.pop()[:MAX_LABEL] if len(genes) == 1 else ""


def _probe_genes(path: Path) -> cache.Arrays:
    sheet = open_sheet(path)
    column = _gene_column(sheet.header)
    if column is None and (len(sheet.header) != 2 or is_geo(path)):
        raise InputError(
            f"the platform in {path.name} names no genes; its columns are {examples(sheet.header, 12)}.",
            "Give `data.probes` your own table of probe and symbol, or set it to `keep` to use the probes as they are.",
        )
    column = column or 1
    first = int(not sheet.header[0] and column > 1)  # R numbers the rows, in a column without a heading.
    rows = (text.split("\t") if sheet.separator == "\t" else split(text, sheet.separator) for _, text in sheet.body)
    genes = defaultdict(set)
    for row in rows:
        if len(row) > column:
            genes[row[first].strip(' "')[:MAX_LABEL]].add(_one_gene(row[column]))
    known = {probe: names.pop() for probe, names in genes.items() if len(names) == 1}
    return {"probes": np.array(list(known)), "genes": np.array(list(known.values()))}


def read_probes(path: Path) -> dict[str, str]:
    """Each probe's gene, from a platform or a plain table. A probe of no gene, or of several, is blank or absent."""
    arrays = cache.parsed(path, _probe_genes)
    return dict(zip(arrays["probes"].tolist(), arrays["genes"].tolist(), strict=True))
