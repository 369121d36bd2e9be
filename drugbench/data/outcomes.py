"""Tables of clinical outcomes."""

import re

import pandas as pd

from drugbench.data.layouts import (
    MEASURE_COLUMNS,
    Responses,
    drugs_of_rows,
)
from drugbench.data.measures import MEASURES
from drugbench.data.numbers import has_fractions, mostly_numbers
from drugbench.data.settings import DataSettings
from drugbench.data.study import UNNAMED
from drugbench.data.tables import (
    columns_named,
    file_name,
    known_text,
    name_key,
    plain_number,
    require_column,
)
from drugbench.errors import InputError, examples

_OUTCOME_COLUMNS = ("response", "outcome", "responder", "label", "class", "value")
_ASK_FOR_MEASURE = f"Say what it measures: add `measure:` under `data:`, with one of {', '.join(MEASURES)}."


def _outcome_column(table: pd.DataFrame, sample: str, settings: DataSettings) -> str:
    if settings.column:
        return require_column(table, settings.column)
    others = [column for column in table.columns if column != sample]
    candidates = others if len(others) == 1 else columns_named(table, _OUTCOME_COLUMNS)[:1]
    measured = any(columns_named(table, names) for names in MEASURE_COLUMNS.values())
    fractional = [column for column in candidates or others if has_fractions(table[column].iloc[:200])]
    # Taken for an outcome, a screen's response would run backwards: there, higher is better.
    if 2 * len(fractional) > len(candidates or others) or (measured and not candidates):
        raise InputError(
            f"{file_name(table)} looks like a drug screen, but the config has no `measure`.",
            _ASK_FOR_MEASURE,
            "If it holds a clinical outcome in which higher is better, name that with `column:` instead.",
        )
    if candidates:
        return require_column(table, candidates[0])
    raise InputError(
        f"cannot tell which column of {file_name(table)} holds the outcome: {examples(others, 30)}.",
        "Name it with `column:` under `data:`.",
    )


def read_outcomes(table: pd.DataFrame, sample: str, settings: DataSettings) -> Responses:
    column = _outcome_column(table, sample, settings)
    if re.search(r"[ie]c50|^auc$|^act(ivity)?area$", name_key(column)) and mostly_numbers(table[column]):
        raise InputError(f"`{column}` of {file_name(table)} is a screen's response, not an outcome.", _ASK_FOR_MEASURE)
    drugs = drugs_of_rows(table, require_column(table, settings.drug_column))[0] if settings.drug_column else UNNAMED
    cells = known_text(table[column]).map(plain_number, na_action="ignore")
    rows = pd.DataFrame({"sample": table[sample], "drug": drugs, "value": cells}).dropna().sort_values("value")
    distinct = rows.assign(value=rows["value"].map(str.casefold)).drop_duplicates()
    contradictory = distinct[distinct.duplicated(["sample", "drug"], keep=False)].sort_index()
    guesses = [] if settings.column else [f"{file_name(table)}: the outcome is column `{column}`."]
    if len(contradictory):
        name = contradictory["sample"].iloc[0]
        lines = contradictory.index[contradictory["sample"] == name]
        if settings.contradictions == "error":
            raise InputError(
                f"{file_name(table)} gives {name} contradictory outcomes: "
                + examples(f"`{table[column][line]}` on line {line}" for line in lines),
                "Keep one row, choose rows with `data.where`, or set `data.contradictions: drop`.",
            )
        guesses.append(f"{file_name(table)}: {contradictory['sample'].nunique()} contradictory outcomes are missing.")
    values = rows.loc[distinct.index.difference(contradictory.index)].pivot(
        index="sample", columns="drug", values="value"
    )
    columns = sorted(set(drugs)) if settings.drug_column else [UNNAMED]
    values = values.reindex(index=sorted(set(table[sample])), columns=columns).astype(object)
    return Responses(
        values=values.rename_axis(index=None, columns=None),
        descriptions=[other for other in table.columns if other not in (sample, column)],
        guesses=tuple(guesses),
    )
