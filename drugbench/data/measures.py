"""The measures of drug response. Unit and direction belong to the measure, and are defined only here."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

Values = TypeVar("Values", float, np.ndarray, pd.Series, pd.DataFrame)


@dataclass(frozen=True)
class Measure:
    """A measure as files report it, and its *potency*: the same response on a scale that rises with sensitivity."""

    name: str
    unit: str
    potency_unit: str
    lower_is_sensitive: bool = True
    concentration: bool = False
    logged: bool = False
    """Whether files hold the natural logarithm of the concentration."""

    @property
    def direction(self) -> str:
        return f"{'lower' if self.lower_is_sensitive else 'higher'} is more sensitive"

    @property
    def _line(self) -> tuple[float, float]:
        """Intercept and slope from the native scale (ln micromolar, or an area) to potency."""
        if self.concentration:
            return 6.0, -1 / np.log(10)
        return 0.0, -1.0 if self.lower_is_sensitive else 1.0

    def potency(self, reported: Values) -> Values:
        """From a file's values to potency: -log10 molar, for a concentration."""
        if self.concentration and not self.logged:
            return 6 - np.log10(reported)
        return self.from_native(reported)

    def reported(self, potency: Values) -> Values:
        """From potency back to a file's values."""
        return 10 ** (6 - potency) if self.concentration and not self.logged else self.native(potency)

    def native(self, potency: Values) -> Values:
        intercept, slope = self._line
        return (potency - intercept) / slope

    def from_native(self, native: Values) -> Values:
        intercept, slope = self._line
        return intercept + slope * native


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("ec50", "uM", "potency in -log10 M", concentration=True),
        Measure("ic50", "uM", "potency in -log10 M", concentration=True),
        Measure("ln_ic50", "ln uM", "potency in -log10 M", concentration=True, logged=True),
        Measure("auc", "area under the viability curve", "negated AUC"),
        Measure("activity_area", "area over the viability curve", "activity area", lower_is_sensitive=False),
    )
}
