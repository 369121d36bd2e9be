"""`drugbench models`."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from drugbench.models.registry import FAMILIES


def _span(values: Sequence[Any]) -> str:
    shown = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    return ", ".join(shown if len(shown) <= 4 else [*shown[:2], "...", shown[-1]])


def list_models() -> pd.DataFrame:
    """The built-in models, with their defaults and papers."""
    return pd.DataFrame(
        {
            "model": model.name,
            "family": family,
            "learns_from": model.learns.value,
            "genes": "none" if model.reads_tissue else model.select + f" {model.count}" * (model.select != "all"),
            "grid": "; ".join(f"{name}: {_span(values)}" for name, values in model.grid.items()),
            "paper": model.paper,
            "summary": model.summary,
        }
        for family, members in FAMILIES.items()
        for model in members
    )
