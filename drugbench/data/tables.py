"""The one reader of small tables: responses, outcomes, ids, annotations and the like."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from drugbench.data.numbers import decimal_mark, is_missing, not_a_number, to_number
from drugbench.data.sheets import Sheet, open_sheet, split
from drugbench.errors import InputError, suggestion

MAX_TABLE_CELLS = 50_000_000
"""Eight times GDSC1's table of fitted curves."""
MAX_TABLE_CHARACTERS = 1_000_000_000


def folded(name: str) -> str:
    """A name without its case, and with one way to write each letter."""
    return unicodedata.normalize("NFKC", name).casefold()


def name_key(name: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", folded(name).replace("\u03bc", "u"))


def _records(sheet: Sheet, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells. A quoted cell may run over several lines."""
    if sheet.separator == " ":
        yield from ((number, split(text, " ")) for number, text in sheet.body)
        return
    number = 0

    def texts() -> Iterator[str]:
        nonlocal number
        characters = 0
        for number, text in sheet.body:  # noqa: B007
            characters += len(text)
            if characters > MAX_TABLE_CHARACTERS:
                raise InputError(f"{path.name} has over {MAX_TABLE_CHARACTERS:,} characters, the limit for a table.")
            yield text + "\n"

    try:
        for row in csv.reader(texts(), delimiter=sheet.separator, skipinitialspace=True):
            # An unclosed quotation mark swallows the rows below it.
            if row and "\n" in row[-1] and row[-1].count(sheet.separator) >= len(sheet.header) - 1:
                raise csv.Error
            yield number, row
    except csv.Error:
        raise InputError(
            f"{path.name}: a quotation mark above line {number} is never closed.", "Close it, or remove it."
        ) from None


def _headings(header: list[str]) -> list[str]:
    """Name the unnamed columns, and number the repeated ones as R does."""
    seen: Counter[str] = Counter()
    names = []
    for position, name in enumerate(header, 1):
        names.append(f"{name}.{seen[name]}" if name and seen[name] else name or f"column {position}")
        seen[name] += 1
    return names


def read_table(path: Path) -> pd.DataFrame:
    """Read CSV, TSV or a workbook, packed or not, as text: cells are stripped, and blank ones are `""`.

    The index holds each row's line number in the file, and `attrs["file"]` the file's name, for messages.
    """
    path = Path(path)
    sheet = open_sheet(path)
    width = len(sheet.header)
    numbers: list[int] = []
    cells: list[str] = []
    distinct: dict[str, str] = {}  # A long table repeats its cells, so one copy of each saves most of the memory.
    for number, row in _records(sheet, path):
        row = list(map(str.strip, row))
        if not any(row) or row == sheet.header:
            continue
        if any(row[width:]):
            raise InputError(
                f"{path.name}, line {number}: {len(row)} cells, but the header has {width}.",
                f"Put quotation marks round any cell that holds a {sheet.separator!r}.",
            )
        numbers.append(number)
        cells.extend(map(distinct.setdefault, row[:width], row))
        cells.extend([""] * (width - len(row)))
        if len(cells) > MAX_TABLE_CELLS:
            raise InputError(f"{path.name} has over {MAX_TABLE_CELLS:,} cells, the limit for a table.")
    values = np.array(cells, dtype=object).reshape(len(numbers), width)
    table = pd.DataFrame(values, index=numbers, columns=_headings(sheet.header), dtype=object)
    table = table.loc[:, [bool(name) or any(values[:, column]) for column, name in enumerate(sheet.header)]]
    repeated = [name for name, count in Counter(sheet.header).items() if name and count > 1]
    table.attrs = {"file": path.name, "separator": sheet.separator, "repeated": repeated}
    return table


def file_name(table: pd.DataFrame) -> str:
    return table.attrs.get("file", "the table")


def columns_named(table: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """The columns with any of these names, in the order of the names."""
    keys = [name_key(column) for column in table.columns]
    wanted = dict.fromkeys(map(name_key, names))
    return [column for name in wanted for column, key in zip(table.columns, keys, strict=True) if key == name]


def find_column(table: pd.DataFrame, *names: str) -> str | None:
    """The column with the first of these names that the table has, whatever its case, padding or punctuation."""
    if names and names[0] in table.columns:
        return names[0]
    return next(iter(columns_named(table, names)), None)


def require_column(table: pd.DataFrame, *names: str) -> str:
    """As `find_column`, but a missing or repeated column is an error."""
    column = find_column(table, *names)
    if column is None:
        raise InputError(f"{file_name(table)} has no column `{names[0]}`.", suggestion(names[0], table.columns))
    if column in table.attrs.get("repeated", ()):
        raise InputError(f"{file_name(table)} has several columns named `{column}`.", "Rename all but one.")
    return column


def to_numbers(table: pd.DataFrame, column: str) -> pd.Series:
    """A column as floats, with decimal points or commas. Missing cells are NaN, and text is an error."""
    codes, cells = pd.factorize(table[column].to_numpy(dtype=object))
    place = f"{file_name(table)}, column `{column}`"
    decimal = decimal_mark(cells, table.attrs.get("separator", ","), place)
    values = np.empty(len(cells))
    for code, cell in enumerate(cells):
        try:
            values[code] = to_number(cell, decimal)
        except ValueError:
            raise not_a_number(f"{place}, line {table.index[np.argmax(codes == code)]}", cell) from None
    return pd.Series(values[codes], index=table.index, name=column)


def known_text(cells: pd.Series) -> pd.Series:
    """The cells, with NaN for each way of writing that a value is missing. Not for ids: a line may be named `NA`."""
    return cells.where(~cells.isin([cell for cell in cells.dropna().unique() if is_missing(cell)]))


def read_records(
    path: Path, *, text: Sequence[str] = (), numbers: Sequence[str] = (), optional: Sequence[str] = ()
) -> pd.DataFrame:
    """Just these columns of a table, under these names, with NaN for blanks. The `optional` ones are text."""
    table = read_table(path)
    present = [*text, *(name for name in optional if find_column(table, name))]
    texts = {name: table[require_column(table, name)] for name in present}
    records = {name: cells.where(cells != "") for name, cells in texts.items()}
    return pd.DataFrame(records | {name: to_numbers(table, require_column(table, name)) for name in numbers})


def plain_number(cell: str) -> str:
    """`1.0` as `1`, and `2,50` as `2.5`, so that a spreadsheet's way with numbers changes no value."""
    if not re.fullmatch(r"-?\d+[.,]\d+", cell):
        return cell
    return cell.replace(",", ".").rstrip("0").rstrip(".")
