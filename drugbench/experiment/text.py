"""Users' text stays text: in CSV files that a spreadsheet opens, and in file names."""

import gzip
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pandas as pd

from drugbench.evaluation.seeds import digest

TEXT_COLUMNS = (
    "drug", "model", "sample", "patient", "expression_id", "cohort", "tissue", "trained_on", "gene", "gene_a", "gene_b",
    "model_a", "model_b", "part", "partition", "parameters", "run", "scope",
)  # fmt: skip
_FORMULA = re.compile(r"(?![+-]?\d*\.?\d+(?:[eE][+-]?\d+)?\Z)[=+\-@\t\r']")


def _changing_text(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    changed = {}
    for name, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            edits = {old: new for old in column.unique() if isinstance(old, str) and (new := change(old)) != old}
            if edits:
                changed[name] = column.astype(object).replace(edits)
    return frame.assign(**changed)


def write_csv(frame: pd.DataFrame, target: Path | IO[Any], compress: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_csv` takes off again."""
    if compress and isinstance(target, Path):
        # Without a name or a date in the header, the same table is the same bytes.
        with target.open("wb") as file, gzip.GzipFile("", "wb", 2, file, mtime=0) as packed:
            return write_csv(frame, packed)  # type: ignore[arg-type]
    _changing_text(frame, lambda text: f"'{text}" if _FORMULA.match(text) else text).to_csv(
        target,
        index=False,
        lineterminator="\n",
        # Scores are written in full, so that the metrics can be recomputed from them exactly.
        float_format=None if "score" in frame else "%.10g",
        compression=None,
    )


def unescaped(frame: pd.DataFrame) -> pd.DataFrame:
    return _changing_text(frame, lambda text: text[1:] if text[:1] == "'" and _FORMULA.match(text[1:]) else text)


def read_csv(path: Path) -> pd.DataFrame:
    """Read a table of a run folder. A line named `NA` or `697` is text."""
    return unescaped(pd.read_csv(path, dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""]))


def file_name(text: str) -> str:
    """A name that is harmless on any file system. Texts that had to be changed differ by a short hash."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_-")[:80]
    return plain if plain == text else f"{plain or 'x'}-{digest(text)[:6]}"
