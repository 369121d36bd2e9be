"""The rules that place a drug's cutoffs. Cutoffs define the outcome, so they are set once, on the whole screen."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pandas as pd

from drugbench.data.drugs import drug_key
from drugbench.data.measures import Measure
from drugbench.data.settings import Locations
from drugbench.data.tables import read_records
from drugbench.errors import InputError, examples
from drugbench.labels.classes import Cutoffs
from drugbench.labels.settings import LabelSettings

MOST_TIED = 0.2
"""The share of a drug's values that may tie at its median before a median split means nothing."""


class NoCutoffsError(Exception):
    """The rule cannot split this drug, for the reason given."""


class Cmax(NamedTuple):
    micromolar: float
    source: str


def _built_in(name: str) -> pd.DataFrame:
    with files(__package__).joinpath(name).open(encoding="utf-8") as file:
        return pd.read_csv(file)


def known_cmax(settings: LabelSettings, locations: Locations) -> dict[str, Cmax]:
    """Cmax by drug key. The config outranks the user's table, which outranks Kim's, then Liston and Davis's."""
    column = "cmax_um" if settings.exposure == "total" else "cmax_unbound_um"
    tables = [_built_in("cmax.csv")[::-1]]
    if settings.cmax_table:
        path = locations.base / settings.cmax_table
        table = read_records(path, text=["drug"], numbers=[column], optional=["source"])
        if len(bad := table.drug[table[column] <= 0]):
            raise InputError(f"{path.name} gives {examples(bad)} a Cmax of zero or less.", "Give it in uM, or none.")
        tables.append(table.assign(source=table.source.fillna(path.name) if "source" in table else path.name))
    table = pd.concat(tables).dropna(subset=["drug", column])
    known = {
        drug_key(drug): Cmax(value, source) for drug, value, source in table[["drug", column, "source"]].to_numpy()
    }
    return known | {drug_key(drug): Cmax(value, "the config") for drug, value in settings.cmax_um.items()}


def clinical(cmax_um: float, margin: float) -> Cutoffs:
    """Resistant above margin x Cmax and sensitive below Cmax / margin (Kim et al. 2016, "Dataset")."""
    return Cutoffs(6 - np.log10(cmax_um * margin), 6 - np.log10(cmax_um / margin))


def statistical(potency: np.ndarray) -> Cutoffs:
    """The mean -/+ 0.3 sd. On the log scale this gives Kim's Table 5, which the paper's printed form does not."""
    if len(potency) < 2:
        raise NoCutoffsError("it has fewer than two responses")
    mean, spread = potency.mean(), 0.3 * potency.std(ddof=1)
    return Cutoffs(mean - spread, mean + spread)


def published() -> dict[str, Cutoffs]:
    """Table 5 of Kim et al. 2016, by drug key."""
    return {drug_key(drug): Cutoffs(*pair) for drug, *pair in _built_in("kim_table5.csv").to_numpy()}


def median(potency: np.ndarray) -> Cutoffs:
    if len(potency) < 2:
        raise NoCutoffsError("it has fewer than two responses")
    middle = float(np.median(potency))
    tied = int((potency == middle).sum())
    if tied > max(1, MOST_TIED * len(potency)):
        raise NoCutoffsError(
            f"{tied} of its {len(potency)} values tie at the median, which makes that split meaningless"
        )
    return Cutoffs(middle, middle)


def threshold(values: list[float], measure: Measure | None) -> Cutoffs:
    """The user's own cutoffs. A response right at one counts with the more sensitive side."""
    if measure and measure.concentration and not measure.logged and min(values) <= 0:
        raise InputError(f"labels.threshold is {min(values):g}, but an {measure.name} is positive.", "Give it in uM.")
    potencies = measure.potency(np.array(values)) if measure else np.array(values)
    return Cutoffs(potencies.min() - 1e-9, potencies.max() - 1e-9)
