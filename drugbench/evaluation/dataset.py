"""One drug's problem, as arrays with a row for each sample."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from drugbench.data.measures import Measure
from drugbench.labels.classes import MISSING, Cutoffs


def frozen(array: np.ndarray) -> np.ndarray:
    """The array in C order and read-only, so that no model can change what the next one reads."""
    array = np.ascontiguousarray(array)
    array.flags.writeable = False
    return array


@dataclass(frozen=True, kw_only=True, eq=False)
class Profiles:
    """What is known about samples before any drug is given."""

    expression: np.ndarray
    tissues: np.ndarray
    """A code for each sample; -1 where unknown."""
    views: tuple[np.ndarray, ...] = ()
    gene_lists: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Each list that a model selects within, as a mask over the genes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "expression", frozen(self.expression.astype(np.float32, copy=False)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.expression).any())

    def take(self, rows: np.ndarray) -> Self:
        views = tuple(view[rows] for view in self.views)
        return replace(self, expression=self.expression[rows], tissues=self.tissues[rows], views=views)

    def take_genes(self, genes: np.ndarray) -> Self:
        lists = {name: mask[genes] for name, mask in self.gene_lists.items()}
        return replace(self, expression=self.expression.take(genes, axis=1), gene_lists=lists)


@dataclass(frozen=True, kw_only=True, eq=False)
class Screen:
    """Every response of the screen as a potency, with a column for each drug and measure."""

    potency: np.ndarray
    drugs: tuple[str, ...]
    measures: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """Profiles, and how the samples responded to one drug. Samples without a response to it have the label MISSING."""

    drug: str
    profiles: Profiles
    groups: np.ndarray
    """Samples with the same code, such as the arrays of one patient, are never split."""
    labels: np.ndarray
    potency: np.ndarray
    cutoffs: Cutoffs | None = None
    measure: Measure | None = None
    screen: Screen | None = None
    has_classes: bool = True
    """False when one class is too small to learn from. Only regressors then run."""

    @cached_property
    def measured(self) -> np.ndarray:
        return np.flatnonzero(self.labels != MISSING)

    def with_responses_of(self, rows: np.ndarray) -> Self:
        """Give each sample every response of the sample at its place in `rows`."""
        screen = self.screen and replace(self.screen, potency=self.screen.potency[rows])
        return replace(self, labels=self.labels[rows], potency=self.potency[rows], screen=screen)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self.with_responses_of(rows), profiles=self.profiles.take(rows), groups=self.groups[rows])
