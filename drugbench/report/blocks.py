"""What a report is made of: sections of tables and charts. All text in them is plain text."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from drugbench.report.figures.style import Chart, Look
from drugbench.report.words import METRICS, SEES_TEST, capital, interval, number, p_value, printable

MOST_ROWS = 400
INCOMPLETE = "*"
MARKS = {SEES_TEST: "sees the test samples' expression", INCOMPLETE: "incomplete"}


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """What a column of numbers is sorted by."""
    detail: str = ""
    colour: str = ""
    best: bool = False


class Table(NamedTuple):
    caption: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    folded: bool = False

    @property
    def numeric(self) -> list[bool]:
        return [any(cell.value is not None for cell in column) for column in zip(*self.rows, strict=True)]


Block = Chart | Table


class Section(NamedTuple):
    title: str
    blocks: list[Block]


def model_cell(model: str, looks: Mapping[str, Look]) -> Cell:
    look = looks.get(model, Look(model, ""))
    return Cell(printable(look.label), colour=look.colour)


def estimate_cell(value: float, low: float, high: float, *, complete: bool = True) -> Cell:
    if np.isnan(value):
        return Cell("")
    return Cell(number(value) + INCOMPLETE * (not complete), value, interval(low, high))


def _cell(row: dict[str, Any], column: str, looks: Mapping[str, Look]) -> Cell:
    value = row[column]
    if pd.isna(value):
        return Cell("")
    if column in ("model", "model_a", "model_b", "better"):
        return model_cell(value, looks)
    if isinstance(value, str):
        return Cell(printable(value))
    stem = "" if column in ("mean", "difference") else f"{column}_"
    if f"{stem}low" in row:
        return estimate_cell(value, row[f"{stem}low"], row[f"{stem}high"], complete=row.get("complete", True))
    if column in ("p", "p_holm", "p_value", "t_test_p"):
        return Cell(p_value(value), value)
    return Cell(number(value) if isinstance(value, float) else f"{value:,}", value)


def table(
    caption: str,
    frame: pd.DataFrame,
    columns: Mapping[str, str],
    looks: Mapping[str, Look],
    *,
    file: str = "",
    folded: bool = False,
    most: int | None = MOST_ROWS,
) -> Table:
    """The `columns` that hold anything, under their headings. A figure's interval joins it in its cell."""
    shown = [name for name in columns if name in frame and frame[name].notna().any()]
    rows = [[_cell(row, name, looks) for name in shown] for row in frame[:most].to_dict("records")]
    if len(rows) < len(frame):
        caption += f" These are the first {len(rows):,} of {len(frame):,} rows" + f" of {file}" * bool(file) + "."
    return Table(caption + marks_in(rows), [Cell(columns[name]) for name in shown], rows, folded)


def marks_in(rows: Sequence[Sequence[Cell]]) -> str:
    """What the marks in these cells mean."""
    used = {cell.text[-1:] for row in rows for cell in row if cell.colour or cell.value is not None}
    return "".join(f" {mark} {capital(meaning)}." for mark, meaning in MARKS.items() if mark in used)


def headings(*metrics: str) -> dict[str, str]:
    return {metric: capital(METRICS[metric]) for metric in metrics}
