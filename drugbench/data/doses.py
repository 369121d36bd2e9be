"""Concentrations: their units, and the top dose past which they are only bounds."""

import re

import numpy as np
import pandas as pd

from drugbench.data.drugs import drug_key
from drugbench.data.layouts import (
    MICROMOLAR,
    is_ccle,
    is_gdsc,
)
from drugbench.data.measures import Measure
from drugbench.data.settings import DataSettings
from drugbench.data.study import UNNAMED
from drugbench.data.tables import (
    file_name,
    find_column,
    name_key,
    to_numbers,
)
from drugbench.errors import InputError, suggestion

_CCLE_TOP_DOSE = 8.0


def read_column(table: pd.DataFrame, column: str, measure: Measure, settings: DataSettings) -> pd.DataFrame:
    """A column as `value`, in the measure's unit, and `capped` where a cell such as `>10` gives only a bound."""
    bounds = (
        {cell for cell in table[column].unique() if cell.startswith((">", "\u2265"))}
        if measure.concentration
        else set()
    )
    capped = table[column].isin(bounds)
    cells = table[[column]].replace({cell: cell.lstrip(">=\u2265 ") for cell in bounds}) if bounds else table
    values = to_numbers(cells, column)
    if measure.concentration:
        heading = re.search(r"[ie]c50(nm|mm|m)$", name_key(column))
        factor = MICROMOLAR[settings.unit or (heading[1][:-1] + "M" if heading else "uM")]
        values = values + np.log(factor) if measure.logged else values * factor
    if measure.concentration and not measure.logged and (values <= 0).any():
        line = values.index[values <= 0][0]
        raise InputError(
            f"{file_name(table)}, column `{column}`, line {line}: {table[column][line]} is not a concentration.",
            "If these are natural logarithms, use `measure: ln_ic50`; if the value is missing, leave it blank.",
        )
    return pd.DataFrame({"value": values, "capped": capped})


def _in_unit(micromolar: pd.Series, measure: Measure) -> pd.Series:
    return np.log(micromolar) if measure.logged else micromolar


def layout_top_doses(table: pd.DataFrame, measure: Measure, settings: DataSettings) -> pd.Series | None:
    """Each row's top dose in uM, where the layout gives it. CCLE does not cap EC50."""
    if is_ccle(table) and measure.name != "ec50":
        doses = table[find_column(table, "Doses (uM)") or table.columns[0]]
        return pd.to_numeric(doses.str.rpartition(",")[2], errors="coerce").fillna(_CCLE_TOP_DOSE)
    if settings.extrapolated == "cap" and is_gdsc(table):
        column = find_column(table, "MAX_CONC", "MAX_CONC_MICROMOLAR")
        return to_numbers(table, column) if column else None
    return None


def users_top_doses(drugs: pd.Series, settings: DataSettings) -> pd.Series | None:
    if not isinstance(settings.top_dose_um, dict):
        return None if settings.top_dose_um is None else pd.Series(settings.top_dose_um, drugs.index)
    doses: dict[str, float] = {}
    for name, dose in settings.top_dose_um.items():
        fitting = [drug for drug in drugs.unique() if drug == name] or [
            drug for drug in drugs.unique() if drug == UNNAMED or drug_key(drug) == drug_key(name)
        ]
        if not fitting:
            raise InputError(
                f"`data.top_dose_um` names `{name}`, which was not screened.", suggestion(name, drugs.unique())
            )
        doses |= dict.fromkeys(fitting, dose)
    return drugs.map(doses).astype(float)


def cap(rows: pd.DataFrame, top: pd.Series | None, measure: Measure) -> pd.DataFrame:
    """Nothing is known of a concentration past the top dose, except that it is past it."""
    if top is None or not measure.concentration:
        return rows
    top = _in_unit(top, measure)
    at_top = np.isclose(measure.potency(rows["value"]), measure.potency(top), rtol=0, atol=1e-3)  # Doses get rounded.
    past = (rows["value"] > top) & ~at_top
    return rows.assign(value=rows["value"].mask(past, top), capped=rows["capped"] | at_top | past)
