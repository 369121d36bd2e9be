"""Cells of text as numbers, in the ways that people and spreadsheets write them."""

import math
import re
from collections.abc import Collection

from drugbench.errors import InputError

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "-", "--", ".", "?", "#n/a", "#num!", "#div/0!", "#value!"}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]"}
)
"""What stands for no value, in lower case. `None` is not among them: it is a real outcome, and a real treatment."""

_NUMBER = re.compile(
    r"[-+\u2212\u2013]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE | re.ASCII
)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[1-9]\d\d")


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def mostly_numbers(cells: Collection[str]) -> bool:
    """Whether a column is meant to hold numbers, so that text in it is a slip to report."""
    filled = [cell.lstrip("<>= ") for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) >= len(filled)


def has_fractions(cells: Collection[str]) -> bool:
    """Whether these are measurements, as ids and coded outcomes are not."""
    return mostly_numbers(cells) and any(re.search(r"\d[.,]0*[1-9]", cell) for cell in cells)


def decimal_mark(cells: Collection[str], separator: str, place: str) -> str:
    """Whether these cells use a decimal point or a decimal comma. `1,234` beside `987` could be either: an error."""
    if separator != ";" and "," not in "".join(cells):
        return "."
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    marked = {mark: [number for number in numbers if mark in number] for mark in ".,"}
    mark = max(marked, key=lambda mark: len(marked[mark]))
    usual = "," if separator == ";" else "."
    if marked[mark] and (mark == "," or usual == ",") and all(map(_GROUPED.fullmatch, marked[mark])):
        too_few_to_tell = mark == "," != usual and len(marked[mark]) < len(numbers) and len(marked[mark]) < 20
        if too_few_to_tell or any(map(_HUNDREDS.fullmatch, numbers)):
            raise InputError(
                f"{place}: in `{marked[mark][0]}`, the `{mark}` may mark decimals or thousands.",
                "Save the file with commas between cells, decimal points and no thousands separators.",
            )
    return mark


def to_number(cell: str, decimal: str) -> float:
    """NaN for a missing cell; ValueError for text, or for the other decimal mark."""
    try:
        if "_" in cell or ("," if decimal == "." else ".") in cell:
            raise ValueError(cell)
        return float(cell.replace(",", ".").replace("\u2212", "-").replace("\u2013", "-"))
    except ValueError:
        if is_missing(cell):
            return math.nan
        raise


def not_a_number(place: str, cell: str) -> InputError:
    return InputError(
        f"{place}: `{cell.strip()[:60]}` is not a number.",
        "Write numbers with one kind of decimal mark and no units or thousands separators; leave missing ones blank.",
    )
