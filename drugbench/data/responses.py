"""Read a response table as whatever it is, and name its drugs."""

import re
from dataclasses import replace

import pandas as pd

from drugbench.data.layouts import (
    GDSC_WIDE,
    MEASURE_COLUMNS,
    Responses,
    drug_column,
    is_gdsc,
)
from drugbench.data.measures import MEASURES
from drugbench.data.numbers import is_missing
from drugbench.data.outcomes import read_outcomes
from drugbench.data.screens import read_long, read_wide
from drugbench.data.settings import DataSettings
from drugbench.data.tables import (
    columns_named,
    file_name,
    find_column,
    require_column,
)


def read_responses(table: pd.DataFrame, sample: str, settings: DataSettings) -> Responses:
    """Read a table whose column `sample` names the samples."""
    name = settings.measure
    if name is None and not settings.column and (is_gdsc(table) or any(map(GDSC_WIDE.fullmatch, table.columns))):
        name = "ln_ic50"
    if name is None:
        return read_outcomes(table, sample, settings)
    named = any(columns_named(table, names) for names in (*MEASURE_COLUMNS.values(), ("value", "response")))
    is_long = named or settings.column or drug_column(table, settings)
    screen = (read_long if is_long else read_wide)(table, sample, MEASURES[name], settings)
    if settings.measure is None:
        return replace(screen, guesses=(f"{file_name(table)}: GDSC's layout, so ln IC50.", *screen.guesses))
    return screen


def name_drugs(screen: Responses, table: pd.DataFrame) -> Responses:
    """Name a screen's drug ids, and add synonyms, from a table such as GDSC's list of screened compounds."""
    ids, names = (table[require_column(table, *column)] for column in (["drug_id"], ["drug_name", "name", "drug"]))
    more = table[column] if (column := find_column(table, "synonyms")) else [""] * len(table)
    known = {i: (name, re.split(r"\s*,\s+|\|", other)) for i, name, other in zip(ids, names, more, strict=True)}
    id_of = {drug: screen.synonyms.get(drug, (drug,))[0] for drug in screen.values.columns}
    id_of = {drug: i for drug, i in id_of.items() if i in known}
    uses = pd.Series([known[i][0] for i in id_of.values()], dtype=object).value_counts()
    renamed, synonyms = {}, dict(screen.synonyms)
    for drug, i in id_of.items():
        name, others = known[i]
        unnamed = drug == i or GDSC_WIDE.fullmatch(drug)
        renamed[drug] = (f"{name} ({i})" if uses[name] > 1 else name) if unnamed else drug
        synonyms.pop(drug, None)
        synonyms[renamed[drug]] = tuple(dict.fromkeys(x for x in (i, drug, name, *others) if not is_missing(x)))

    def rename(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.rename(columns=renamed).sort_index(axis=1)

    return replace(
        screen,
        values=rename(screen.values),
        capped=None if screen.capped is None else rename(screen.capped),
        other_measures={name: rename(frame) for name, frame in screen.other_measures.items()},
        synonyms=synonyms,
    )
