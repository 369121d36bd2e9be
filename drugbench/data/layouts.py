"""What response tables have in common: known layouts, the column of drugs, and the form they are read into."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from drugbench.data.measures import Measure
from drugbench.data.settings import DataSettings
from drugbench.data.tables import (
    file_name,
    find_column,
    folded,
    require_column,
)
from drugbench.errors import InputError

MICROMOLAR = {"uM": 1.0, "nM": 1e-3, "mM": 1e3, "M": 1e6}
MEASURE_COLUMNS = {
    "ec50": ("ec50", *(f"ec50 {unit}" for unit in MICROMOLAR)),
    "ic50": ("ic50", *(f"ic50 {unit}" for unit in MICROMOLAR)),
    "ln_ic50": ("ln_ic50", "ln_ic50 uM"),
    "auc": ("auc",),
    "activity_area": ("activity_area", "ActArea"),
}
_DRUG_COLUMNS = ("drug_name", "drug", "compound", "compound_name", "drug_id")
GDSC_WIDE = re.compile(r"Drug_(\d+)_IC50", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Responses:
    measure: Measure | None = None
    values: pd.DataFrame
    capped: pd.DataFrame | None = None
    other_measures: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    descriptions: list[str] = field(default_factory=list)
    """The table's columns that may describe samples."""
    guesses: tuple[str, ...] = ()


def is_ccle(table: pd.DataFrame) -> bool:
    return all(find_column(table, name) for name in ("CCLE Cell Line Name", "Compound", "ActArea"))


def is_gdsc(table: pd.DataFrame) -> bool:
    return all(find_column(table, name) for name in ("DRUG_ID", "LN_IC50"))


def drug_column(table: pd.DataFrame, settings: DataSettings) -> str | None:
    return require_column(table, settings.drug_column) if settings.drug_column else find_column(table, *_DRUG_COLUMNS)


def _typed(name: str) -> str:
    """A name without the accidents of typing. Other punctuation counts: (+)-JQ1 and (-)-JQ1 are two compounds."""
    return re.sub(r"\s+|(?<=[a-z])-(?=\d)|\.$", "", folded(name))


def drugs_of_rows(table: pd.DataFrame, column: str) -> tuple[pd.Series, dict[str, tuple[str, ...]]]:
    """Each row's drug. One name with several ids becomes `Name (id)`; two spellings of one name are one."""
    if (table[column] == "").any():
        line = table.index[table[column] == ""][0]
        raise InputError(f"{file_name(table)}, line {line}: `{column}` is blank.", "Name the drug on every row.")
    keys = {name: _typed(name) for name in sorted(table[column].unique(), reverse=True)}
    spellings = {key: name for name, key in keys.items()}
    names = table[column].map({name: spellings[key] for name, key in keys.items()})
    if (id_column := find_column(table, "drug_id")) in (None, column):
        return names, {}
    pairs = list(zip(names, table[id_column], strict=True))
    distinct = sorted(set(pairs))
    shared = pd.Series([name for name, _ in distinct]).value_counts() > 1
    drugs = {(name, i): f"{name} ({i})" if shared[name] else name for name, i in distinct}
    return pd.Series([drugs[pair] for pair in pairs], table.index), {drug: (i,) for (_, i), drug in drugs.items()}
