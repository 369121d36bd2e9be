"""What drugbench needs to know about a model, beside its estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from sklearn.base import BaseEstimator


class Learns(Enum):
    """What a fold hands to `fit`. Labels are 1 for sensitive and 0 for resistant; responses rise with sensitivity."""

    LABELS = "labels"
    """`fit(X, labels)`, on the lines that have a label."""
    RESPONSE = "response"
    """`fit(X, response)`, ambiguous lines included."""
    SCREEN = "screen"
    """`fit(X, responses)`: this drug in column 0, related drugs beside it, NaN where a line was not measured."""
    EVERYTHING = "everything"
    """`fit(X, labels, responses=..., groups=...)`: label -1 where there is none; the responses as for SCREEN, with this
    drug's other measures too, or None on a patient cohort; a code for each sample's patient or other group."""


@dataclass(frozen=True, kw_only=True)
class ModelDefinition:
    """One model, with the defaults of its paper."""

    name: str
    estimator: BaseEstimator
    """Unfitted, and cloned for each fit. If it has a `random_state`, each split sets it. If a sample's score depends on
    the other test samples, it says so in an attribute `sees_cohort`."""
    learns: Learns
    summary: str
    paper: str
    """Authors and year, such as `Kim et al. 2016`."""
    select: str = "all"
    count: int = 100
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Tuned in the inner folds. Of equally good points the first wins."""
    standardize: bool = True
    """Whether the fold scales each gene by its training mean and population standard deviation."""
    native_response: bool = False
    """Whether it learns the response as screens report it (ln micromolar, or an area) and not as a potency."""
    takes_views: bool = False
    """Whether further feature tables follow the genes in X. Their widths are then set as the parameter `views`."""
    reads_tissue: bool = False
    """Whether X is one column of tissue codes, in place of genes."""
    selects_itself: bool = False
    """Whether it is exempt from the experiment's `features.select`."""
