"""Where the table lies in a text file or workbook: its separator, and its header below any titles."""

import csv
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path

from drugbench.data import files
from drugbench.data.numbers import is_number
from drugbench.errors import InputError, examples

MAX_WORKBOOK_BYTES = 1_000_000_000
"""Unpacked. A workbook is read whole, unlike text."""
_HEAD_LINES = 60
_HEAD_CHARACTERS = 500_000
_GEO_START = ("!Series_", "^DATABASE", "^DATASET", "^PLATFORM", "^Annotation", "^SERIES")

Line = tuple[int, str]


@dataclass(frozen=True)
class Sheet:
    separator: str
    header: list[str]
    head: list[list[str]]
    """The first rows below the header, as cells."""
    body: Iterator[Line]
    """Every line below the header, with its number in the file."""
    label_columns: int | None = None
    """How many columns stand before the numbers, where the format says so."""


def split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    line = line.strip() if separator == " " else line
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # An enormous cell, which is what a long line becomes under the wrong separator.
        return [line]


def is_geo(path: Path) -> bool:
    """Whether this is one of GEO's formats: a series matrix, or SOFT."""
    return not files.is_workbook(path) and next(files.lines(path), "").lstrip('"').startswith(_GEO_START)


def _cell_text(cell: object) -> str:
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    return " ".join(text.split()).replace('"', "'")


def _workbook_lines(path: Path) -> Iterator[str]:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(f"{path.name} unpacks to over {MAX_WORKBOOK_BYTES:,} bytes.", "Save it as CSV.")
    try:
        # Its notice is about merged cells, which are not read here.
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            book = CalamineWorkbook.from_filelike(stream)
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise InputError(f"{path.name} is not a readable workbook ({error}).", "Save it as CSV.") from None
    # A cover note is no rival to the data, but a second table is.
    tables = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1] or sheets[:1]
    if len(tables) > 1:
        raise InputError(
            f"{path.name} has several sheets with a table: {examples(sheet.name for sheet in tables)}.",
            "Save the one that you mean as a file of its own.",
        )
    for row in tables[0].to_python(skip_empty_area=False):
        yield "\t".join(map(_cell_text, row))


def _numbered_lines(path: Path) -> tuple[Iterator[Line], str | None]:
    """The lines that may hold the table, and the separator if the format fixes it."""
    if files.is_workbook(path):
        return enumerate(_workbook_lines(path), 1), "\t"
    numbered = enumerate(files.lines(path), 1)
    if not is_geo(path):
        return numbered, None
    table = dropwhile(lambda line: not line[1].rstrip().endswith("_table_begin"), numbered)
    next(table, None)
    return takewhile(lambda line: not line[1].startswith("!"), table), "\t"


def _separator(texts: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""

    def agreement(separator: str) -> float:
        widths = Counter(len(split(text, separator)) for text in texts)
        # R writes a header one cell short.
        return max((n + min(widths[width - 1], 1) / 2 for width, n in widths.items() if width > 1), default=0)

    best = max("\t;,|", key=agreement)
    if agreement(best) < len(texts) / 2 and agreement(" ") >= max(0.8 * len(texts), 1.5):
        return " "
    return best if agreement(best) > len(texts) / 4 else "\t"


def _filled(row: Iterable[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_data(rows: list[list[str]]) -> bool:
    """Whether the first of these rows has a number, or a value that recurs below it: a header's names do neither."""
    return any(
        is_number(cell) or any(row[column : column + 1] == [cell] for row in rows[1:])
        for column, cell in enumerate(rows[0][:50] if rows else [])
        if column and cell.strip()
    )


def _header_position(rows: list[list[str]]) -> int:
    counts = [_filled(row) for row in rows]
    full = max(counts[len(counts) // 2 :]) or max(counts)
    for position, (row, filled) in enumerate(zip(rows, counts, strict=True)):
        if not filled:
            continue
        wide = filled >= full or (2 * filled > full > 4)
        set_apart = row[0].startswith("#") or (full > 1 and counts[position + 1 : position + 2] == [0])
        if wide and not set_apart:
            return position
        if (wide or filled == full - 1) and _is_data([row for row in rows[position + 1 :] if _filled(row)]):
            return position
    return counts.index(max(counts))


def _gct(head: list[Line], rest: Iterator[Line]) -> Sheet:
    """GCT's second line counts the genes and samples and, from version 1.3, the annotations of each."""
    counts = [int(count) for count in head[1][1].split() if count.isdecimal() and len(count) < 10]
    label_columns, annotation_rows = (counts[2] + 1, counts[3]) if len(counts) == 4 else (2, 0)
    body = islice(chain(head[3:], rest), annotation_rows, None)
    first = list(islice(body, 8))
    header = [cell.strip() for cell in split(head[2][1], "\t")]
    return Sheet("\t", header, [split(text, "\t") for _, text in first], chain(first, body), label_columns)


def open_sheet(path: Path) -> Sheet:
    numbered, separator = _numbered_lines(path)
    head: list[Line] = []
    characters = 0
    for line in dropwhile(lambda line: not line[1].strip(" \t,;"), numbered):
        head.append(line)
        characters += len(line[1])
        if len(head) >= _HEAD_LINES or (characters > _HEAD_CHARACTERS and len(head) >= 8):
            break
    if not head:
        raise InputError(f"{path.name} holds no table.", "Check that it was saved or downloaded whole.")
    if head[0][1].lstrip().casefold().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError(f"{path.name} is a web page, not a table.", "Download the file itself, or save it as CSV.")
    if head[0][1].startswith(("#1.2", "#1.3")) and len(head) > 2:
        return _gct(head, numbered)
    separator = separator or _separator([text for _, text in head if text.strip()])
    rows = [split(text, separator) for _, text in head]
    if not any(map(_filled, rows)):
        raise InputError(f"{path.name} holds no table.", "Check that it was saved or downloaded whole.")
    position = 0 if is_geo(path) else _header_position(rows)
    header = [cell.strip() for cell in rows[position]]
    below = [row for row in rows[position + 1 :] if _filled(row)]
    longer = [row for row in below if len(row) == len(header) + 1]
    if 2 * len(longer) > len(below):
        # Either R's row names, which have no heading, or a separator at the end of each row.
        header = ["", *header] if any(row[-1].strip() for row in longer) else [*header, ""]
    return Sheet(separator, header, below, chain(head[position + 1 :], numbered))
