"""The Study: everything that an experiment knows about one data set, joined once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from drugbench.data.measures import Measure

UNNAMED = "response"
"""The name of the one drug of a table that has no drug column."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """Expression, responses and annotations, aligned by sample. Its arrays are read-only."""

    samples: pd.Index
    """The samples with both expression and a row in the response file, as that file spells them, sorted."""
    genes: pd.Index
    expression: np.ndarray
    """Samples x genes, float32 in C order, on a log scale. NaN is missing, and is imputed inside each fold."""
    views: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Further feature tables, with a row for each of `samples`; NaN where a table lacks the sample."""

    measure: Measure | None
    """None for clinical outcomes."""
    responses: pd.DataFrame
    """Every sample of the response file, with or without expression, sorted, x drugs: numbers in the measure's
    unit, or for outcomes the text of each cell. NaN is missing."""
    capped: pd.DataFrame | None = None
    """Shaped like `responses`: True where the value is only a lower bound on the concentration."""
    other_measures: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The file's further measures, by name, each shaped like `responses`."""
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A drug's column name -> the other names and ids that the files give it."""
    default_labels: Mapping[str, Any] | None = None
    """The `labels:` block that a catalogue cohort brings with it."""

    annotations: pd.DataFrame
    """Text, with a row for each of `samples` and NaN for unknown. `tissue` and `patient` have those names wherever
    they are known, `patient` being also the donor of a cell line."""
    identities: tuple[frozenset[str], ...]
    """For each of `samples`, every id that names it beyond doubt. Two studies share a sample when these intersect."""

    matching: pd.DataFrame
    """Every sample of either file: `sample`, `expression_id`, `used`, and `reason` (how it matched, or why not)."""
    guesses: tuple[str, ...] = ()
    """Each guess made about the input, as a sentence."""
    checksums: Mapping[str, str] = field(default_factory=dict)
    """The role of each input file -> its SHA-256."""
