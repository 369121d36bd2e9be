"""Results go to stdout and progress to stderr. Without a terminal there is no colour, and no line is wrapped."""

import logging
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_handler = logging.StreamHandler()


def log_to_stderr(*, quiet: bool = False) -> None:
    stamp = "" if sys.stderr.isatty() else "%(asctime)s "
    _handler.stream = sys.stderr
    _handler.setFormatter(logging.Formatter(f"{stamp}%(message)s", "%Y-%m-%d %H:%M:%S"))
    _handler.setLevel(logging.ERROR if quiet else logging.INFO)
    _handler.filters = [lambda record: not getattr(record, "has_bar", False)]
    logger = logging.getLogger("drugbench")
    logger.setLevel(logging.INFO)
    logger.addHandler(_handler)


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 1000


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.3f}"
    return "".join(character if character.isprintable() else " " for character in str(value))


def with_intervals(table: "pd.DataFrame", names: Sequence[str], figures: Sequence[str]) -> "pd.DataFrame":
    """The naming columns, then each figure that the table has, with its interval in the same cell."""
    shown = table[[name for name in names if name in table]].copy()
    for figure in (figure for figure in figures if figure in table and table[figure].notna().any()):
        triples = table[[figure, f"{figure}_low", f"{figure}_high"]].to_numpy(float)
        shown[figure] = [_cell(mid) + f" [{low:.2f}, {high:.2f}]" * bool(low == low) for mid, low, high in triples]
    if "complete" in table and not table.complete.all():
        shown[""] = table.complete.map({True: "", False: "incomplete"})
    return shown


def print_table(table: "pd.DataFrame", title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False, show_edge=False)
    for name, column in table.items():
        grid.add_column(Text(str(name)), justify="right" if column.dtype.kind in "if" else "left", overflow="fold")
    for row in table.itertuples(index=False):
        grid.add_row(*(Text(_cell(value)) for value in row))
    Console(width=width()).print(*[Text(title)] * bool(title), grid, "")
