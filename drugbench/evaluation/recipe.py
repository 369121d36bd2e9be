"""A model as one experiment wants it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from sklearn.base import is_classifier
from sklearn.model_selection import ParameterGrid

from drugbench.models.definition import Learns, ModelDefinition


class Selection(NamedTuple):
    """How genes are chosen."""

    method: str
    size: int
    within: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Recipe:
    """A definition with the user's parameters and grid in place, and what the fold does before it."""

    definition: ModelDefinition
    selection: Selection
    related_drugs: int | tuple[str, ...] = 12
    equalize: bool = False
    tune_for: str = "bac"

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        return list(ParameterGrid({name: list(values) for name, values in self.definition.grid.items()}))

    @cached_property
    def classifies(self) -> bool:
        return is_classifier(self.definition.estimator)

    @property
    def sees_cohort(self) -> bool:
        """Whether a sample's score depends on the expression of the other test samples."""
        return bool(getattr(self.definition.estimator, "sees_cohort", False))

    @property
    def reads_screen(self) -> bool:
        return self.definition.learns in (Learns.SCREEN, Learns.EVERYTHING)
