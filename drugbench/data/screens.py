"""Tables of a drug screen, long or wide."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from drugbench.data.doses import cap, layout_top_doses, read_column, users_top_doses
from drugbench.data.headings import ID_COLUMNS, NAME_COLUMNS, PATIENT_COLUMNS, SUMMARIES, TISSUE_COLUMNS
from drugbench.data.layouts import (
    GDSC_WIDE,
    MEASURE_COLUMNS,
    Responses,
    drug_column,
    drugs_of_rows,
    is_ccle,
    is_gdsc,
)
from drugbench.data.measures import MEASURES, Measure
from drugbench.data.numbers import is_missing, mostly_numbers
from drugbench.data.settings import DataSettings
from drugbench.data.study import UNNAMED
from drugbench.data.tables import (
    columns_named,
    file_name,
    find_column,
    name_key,
    require_column,
)
from drugbench.errors import InputError, examples

_NOT_DRUGS = (*ID_COLUMNS, *NAME_COLUMNS, *PATIENT_COLUMNS, *TISSUE_COLUMNS, "age", "sex", "batch", "replicate")
_SUFFIXED = re.compile(r"(.+?)[_ ](ln[_ ]?IC_?50|[IE]C_?50|AUC)(?: ?\(\w+\))?(\.\d+)?", re.IGNORECASE)


def _spread(rows: pd.DataFrame, measure: Measure) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Samples x drugs: values, caps, and the number of pairs that were measured more than once and averaged."""
    index, columns = (pd.Index(sorted(rows[axis].unique())) for axis in ("sample", "drug"))
    # Sorted, so that the order of the file cannot change a rounding.
    rows = rows[np.isfinite(rows["value"])].sort_values("value")
    cell = index.get_indexer(rows["sample"]) * len(columns) + columns.get_indexer(rows["drug"])
    size, value = len(index) * len(columns), rows["value"].to_numpy()
    counts = np.bincount(cell, minlength=size)
    values = np.full(size, np.nan)
    values[cell] = value
    means = np.bincount(cell, measure.potency(value), size)[counts > 1] / counts[counts > 1]
    values[counts > 1] = measure.reported(means)
    capped = np.bincount(cell, rows["capped"], size) > 0
    shape = len(index), len(columns)
    return (
        pd.DataFrame(values.reshape(shape), index, columns),
        pd.DataFrame(capped.reshape(shape), index, columns),
        int(np.count_nonzero(counts > 1)),
    )


def _screen(rows: pd.DataFrame, measure: Measure, file: str, descriptions: list[str]) -> Responses:
    values, capped, repeated = _spread(rows, measure)
    guesses = []
    if repeated:
        mean = "mean on the log scale" if measure.concentration else "mean"
        guesses.append(f"{file}: {repeated} pairs of sample and drug occur more than once; each is given its {mean}.")
    if infinite := np.isinf(rows["value"]).sum():
        guesses.append(f"{file}: {infinite} infinite values count as missing; `data.top_dose_um` makes them bounds.")
    if count := int(capped.to_numpy().sum()):
        guesses.append(f"{file}: {count} values reach the top dose, and count as lower bounds at that dose.")
    return Responses(
        measure=measure,
        values=values,
        capped=capped if count else None,
        descriptions=descriptions,
        guesses=tuple(guesses),
    )


def _measured(table: pd.DataFrame, measure: Measure, settings: DataSettings, column: str | None) -> pd.DataFrame | None:
    """A measure's readings, from the given column or its own, or for IC50 from the column of its other form."""
    if column := column or find_column(table, *MEASURE_COLUMNS[measure.name]):
        return read_column(table, require_column(table, column), measure, settings)
    twin = {"ic50": "ln_ic50", "ln_ic50": "ic50"}.get(measure.name)
    if twin and (column := find_column(table, *MEASURE_COLUMNS[twin])):
        rows = read_column(table, column, MEASURES[twin], settings)
        return rows.assign(value=np.log(rows["value"]) if measure.logged else np.exp(rows["value"]))
    return None


def read_long(table: pd.DataFrame, sample: str, measure: Measure, settings: DataSettings) -> Responses:
    drug = drug_column(table, settings)
    drugs, synonyms = drugs_of_rows(table, drug) if drug else (pd.Series(UNNAMED, table.index), {})
    readings = _measured(table, measure, settings, settings.column)
    if readings is None and (column := find_column(table, "value", "response")):
        readings = _measured(table, measure, settings, column)
    if readings is None:
        raise InputError(
            f"{file_name(table)} has no column for `measure: {measure.name}`; it has {examples(table.columns, 20)}.",
            "Choose another measure, or name the column with `column:` under `data:`.",
        )
    keys = {"sample": table[sample], "drug": drugs}

    def rows(readings: pd.DataFrame, measure: Measure) -> pd.DataFrame:
        readings = cap(readings, layout_top_doses(table, measure, settings), measure)
        return cap(readings, users_top_doses(drugs, settings), measure).assign(**keys)

    measured = {name: find_column(table, *names) for name, names in MEASURE_COLUMNS.items()}
    others = {
        name: _spread(rows(read_column(table, column, MEASURES[name], settings), MEASURES[name]), MEASURES[name])[0]
        for name, column in measured.items()
        if column and name != measure.name and (is_ccle(table) or is_gdsc(table))
    }
    used = {sample, drug, settings.column and find_column(table, settings.column), *measured.values()}
    screen = _screen(rows(readings, measure), measure, file_name(table), [c for c in table.columns if c not in used])
    return replace(screen, other_measures=others, synonyms=synonyms)


def _drug_columns(table: pd.DataFrame, sample: str, measure: Measure) -> dict[str, str]:
    """A wide table's columns of responses, each with its drug's name."""
    suffixed = {column: match for column in table.columns if (match := _SUFFIXED.fullmatch(column))}
    if suffixed:  # GDSC calls its logarithms IC50, and screened some drugs twice.
        wanted = {measure.name.removeprefix("ln_"), name_key(measure.name)}
        return {
            column: column if GDSC_WIDE.fullmatch(column) else match[1] + (match[3] or "")
            for column, match in suffixed.items()
            if name_key(match[2]) in wanted
        }
    described = {sample, *columns_named(table, (*_NOT_DRUGS, *SUMMARIES)), "column 1"}
    cells = {column: table[column].unique() for column in table.columns if column not in described}
    numeric = [column for column, each in cells.items() if mostly_numbers(each) and not all(map(is_missing, each))]
    return {require_column(table, column): column for column in numeric}


def read_wide(table: pd.DataFrame, sample: str, measure: Measure, settings: DataSettings) -> Responses:
    if not (drugs := _drug_columns(table, sample, measure)):
        raise InputError(
            f"{file_name(table)} has no column of numbers for `measure: {measure.name}`.",
            "Choose the measure that it holds. For clinical outcomes, leave `measure` out.",
        )
    readings = [
        read_column(table, column, measure, settings).assign(sample=table[sample], drug=drug)
        for column, drug in drugs.items()
    ]
    rows = pd.concat(readings, ignore_index=True)
    rows = cap(rows, users_top_doses(rows["drug"], settings), measure)
    prefixes = tuple(f"{drug}_" for column, drug in drugs.items() if column != drug)
    others = [column for column in table.columns.drop([sample, *drugs]) if not column.startswith(prefixes)]
    screen = _screen(rows, measure, file_name(table), others)
    guess = f"{file_name(table)}: each of {len(drugs)} columns of numbers is a drug."
    synonyms: dict[str, tuple[str, ...]] = {drug: (match[1],) for drug in drugs if (match := GDSC_WIDE.fullmatch(drug))}
    return replace(screen, synonyms=synonyms, guesses=(guess, *screen.guesses))
