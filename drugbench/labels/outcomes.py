"""Clinical outcomes: text such as `pCR`, or a number such as months without progression."""

import numpy as np
import pandas as pd

from drugbench.errors import InputError, examples
from drugbench.labels.classes import MISSING, RESISTANT, SENSITIVE
from drugbench.labels.settings import LabelSettings


def _meaning(value: str) -> str | float:
    """What makes two spellings the same value: `CR` and ` cr`, or `1` and `1.0`."""
    try:
        return float(value)
    except ValueError:
        return " ".join(value.casefold().split())


def counted(outcomes: pd.Series) -> str:
    return examples((f"{value} ({count})" for value, count in outcomes.value_counts().items()), 12)


def match_outcomes(outcomes: pd.Series, settings: LabelSettings) -> np.ndarray:
    """Label by whole values. One that is in neither list is missing, never guessed."""
    sensitive, resistant = ({_meaning(value) for value in side} for side in (settings.sensitive, settings.resistant))
    if both := [value for value in settings.sensitive if _meaning(value) in resistant]:
        raise InputError(f"labels lists {examples(both)} as both sensitive and resistant.", "Keep it in one list.")
    codes = dict.fromkeys(sensitive, SENSITIVE) | dict.fromkeys(resistant, RESISTANT)
    return np.array([MISSING if pd.isna(v) else codes.get(_meaning(v), MISSING) for v in outcomes], dtype=np.int8)


def numeric_outcomes(outcomes: pd.Series, rule: str) -> np.ndarray:
    """The outcomes as numbers, higher being better."""
    numbers = pd.to_numeric(outcomes, errors="coerce")
    if len(words := outcomes[numbers.isna() & outcomes.notna()]):
        raise InputError(
            f"`rule: {rule}` needs numbers, but the outcomes include {counted(words)}.",
            "Use `rule: outcome` with `sensitive` and `resistant` lists, or empty those cells.",
        )
    return numbers.to_numpy(dtype=float, na_value=np.nan)
