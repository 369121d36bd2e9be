"""Large tables of numbers, read block by block into float32."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from drugbench.data import cache, files
from drugbench.data.headings import ENTREZ_COLUMNS
from drugbench.data.numbers import decimal_mark, has_fractions, is_number, mostly_numbers, not_a_number, to_number
from drugbench.data.sheets import Sheet, open_sheet, split
from drugbench.data.tables import name_key
from drugbench.errors import InputError

MAX_AXIS = 250_000
MAX_VALUES = 1_000_000_000
MAX_LABEL = 200
"""Characters kept of a label. Only descriptions, and probes with dozens of genes, are longer."""
_BLOCK = 1 << 20
_COUNT_AHEAD = 40_000_000
"""Past this many values the rows are counted, far faster than they are parsed, to refuse too large a file early."""
_LABELS = {
    *map(name_key, (*ENTREZ_COLUMNS, "description", "GI", "COSMIC_ID", "GWEIGHT")),
    *("chr", "chromosome", "start", "end", "strand", "length", "genelength"),
}
"""Columns that describe a row, though they may hold numbers."""


@dataclass(frozen=True)
class Matrix:
    """A file's numbers as they lie, before anything is known of which axis holds the samples."""

    file: str
    values: np.ndarray
    columns: list[str]
    labels: dict[str, list[str]]
    """The columns of text beside the numbers, by heading."""


def _label_columns(sheet: Sheet) -> tuple[int, int]:
    """How many columns of labels stand before the numbers, and how many after."""

    def is_label(column: int) -> bool:
        name = sheet.header[column]
        cells = [row[column] for row in sheet.head if column < len(row)]
        if not name:
            return not any(map(is_number, cells))
        return name_key(name) in _LABELS or not mostly_numbers(cells)

    if sheet.label_columns:
        return sheet.label_columns, 0
    width = len(sheet.header)
    first = next((c for c in range(width) if sheet.header[c] or any("".join(row[c : c + 1]) for row in sheet.head)), 0)
    if sheet.header[:2] == ["ID_REF", "IDENTIFIER"]:  # A GEO data set, whose full form ends in sparse annotations.
        return 2, sum(not name.startswith("GSM") for name in sheet.header[2:])
    # Ids may be whole numbers, but fractions in the first column are values, whose names stand at the far end.
    names_last = width > 1 and is_label(width - 1) and has_fractions([row[0] for row in sheet.head])
    before = 0 if names_last else next((column for column in range(first + 1, width) if not is_label(column)), width)
    after = next((n for n in range(width - before) if not is_label(width - 1 - n)), 0)
    return before, after


def _one_cell_a_line(text: str, separator: str) -> str:
    if separator == " ":
        return "\n".join(split(text, separator))
    if (quote := text.rfind('"')) < 0:
        return text.replace(separator, "\n")
    return "\n".join(split(text[: quote + 1], separator)) + text[quote + 1 :].replace(separator, "\n")


def _rows(sheet: Sheet, name: str, before: int, after: int) -> Iterator[tuple[int, list[str], str]]:
    """Each row's line number, its labels, and its numbers as text with one on each line."""
    width = len(sheet.header)
    for number, text in sheet.body:
        if not text.strip(sheet.separator + ' "\t'):
            continue
        cells = _one_cell_a_line(text, sheet.separator)
        if (found := cells.count("\n") + 1) != width:
            row = cells.split("\n")
            if any(cell.strip() for cell in row[width:]) or found < width - after:
                raise InputError(
                    f"{name}, line {number}: {found} cells, but the header has {width}.",
                    "Check whether the file was cut short, has a note below the table, or has a separator in a name.",
                )
            cells = "\n".join((row + [""] * after)[:width])
        *labels, rest = cells.split("\n", before)
        numbers, *trailing = rest.rsplit("\n", after)
        yield number, [label.strip()[:MAX_LABEL] for label in labels + trailing], numbers


def parse_block(block: list[tuple[int, str]], columns: list[str], decimal: str, name: str) -> np.ndarray:
    # As one long column, pandas parses several times faster than it does thousands of short ones.
    text = "\n".join(["0", *(numbers for _, numbers in block), ""])
    try:
        column = pd.read_csv(
            io.BytesIO(text.encode()),
            header=None,
            sep="\x1f",
            quoting=3,
            dtype=np.float32,
            decimal=decimal,
            skip_blank_lines=False,
        )
        return column.to_numpy()[1:].reshape(len(block), len(columns))
    except ValueError:
        pass  # A rarer way to write a missing value, or a bad cell to point at.
    values = np.empty((len(block), len(columns)), dtype=np.float32)
    for row, (number, numbers) in zip(values, block, strict=True):
        for position, cell in enumerate(numbers.split("\n")):
            try:
                row[position] = to_number(cell, decimal)
            except ValueError:
                raise not_a_number(f"{name}, line {number}, column `{columns[position]}`", cell) from None
    return values


def check_size(rows: int, columns: int, name: str) -> None:
    if max(rows, columns) > MAX_AXIS or rows * columns > MAX_VALUES:
        raise InputError(
            f"{name} is too large: it has {columns:,} columns and at least {rows:,} rows.",
            f"The limits are {MAX_AXIS:,} rows or columns, and {MAX_VALUES:,} values. Keep the genes that you need.",
        )


def _value_columns(sheet: Sheet, name: str, before: int, after: int) -> list[str]:
    columns = sheet.header[before : len(sheet.header) - after]
    if not sheet.head:
        raise InputError(f"{name} has a header but no rows.", "Check that it was saved or downloaded whole.")
    if not columns:
        raise InputError(
            f"{name} has no column of numbers.", "A matrix has names in its first row and column, and numbers within."
        )
    if 2 * sum(is_number(column) and not column.isdigit() for column in columns) > len(columns):
        raise InputError(
            f"{name} starts with numbers such as {columns[0]}.", "Add a header row that names each column."
        )
    return [column[:MAX_LABEL] for column in columns]


def _parse_matrix(path: Path) -> cache.Arrays:
    sheet = open_sheet(path)
    check_size(1, len(sheet.header), path.name)
    before, after = _label_columns(sheet)
    columns = _value_columns(sheet, path.name, before, after)
    sample = [cell for row in sheet.head for cell in row[before : before + min(len(columns), 200)]]
    decimal = decimal_mark(sample, sheet.separator, path.name)
    labels: list[list[str]] = []
    block: list[tuple[int, str]] = []
    values = bytearray()  # It grows in place, so the matrix is never held twice.
    for number, names, numbers in _rows(sheet, path.name, before, after):
        labels.append(names)
        check_size(len(labels), len(columns), path.name)
        if len(labels) == _COUNT_AHEAD // len(columns) and not files.is_workbook(path):
            check_size(files.count_lines(path, MAX_VALUES // len(columns) + 1000) - 200, len(columns), path.name)
        if len(block) * len(columns) >= _BLOCK:
            values += parse_block(block, columns, decimal, path.name).tobytes()
            block = []
        block.append((number, numbers))
    values += parse_block(block, columns, decimal, path.name).tobytes()
    return {
        "values": np.frombuffer(values, dtype=np.float32).reshape(len(labels), len(columns)),
        "columns": np.array(columns),
        "headings": np.array(sheet.header[:before] + sheet.header[len(sheet.header) - after :]),
        **{f"label{position}": np.array(names) for position, names in enumerate(zip(*labels, strict=True))},
    }


def read_matrix(path: Path) -> Matrix:
    arrays = cache.parsed(path, _parse_matrix)
    labels: dict[str, list[str]] = {}
    for position, heading in enumerate(arrays["headings"].tolist()):
        if any(names := arrays[f"label{position}"].tolist()):
            labels.setdefault(heading, names)
    if not labels or has_fractions(next(iter(labels.values()))[:100]):
        raise InputError(
            f"{path.name} has no names in its first column.", "Save it with its row names, in the first column."
        )
    return Matrix(path.name, arrays["values"], arrays["columns"].tolist(), labels)
