"""The unit of work, a split, and the unit of storage, one model's result on one split."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np


class Kind(StrEnum):
    CV = "cv"
    SWEEP = "sweep"
    WITHIN_TISSUE = "within_tissue"
    LEAKY = "leaky"
    LEAKY_SHUFFLED = "leaky_shuffled"
    PERMUTATION = "permutation"
    NETWORK = "network"
    FINAL = "final"
    """Training on every line, for a saved model."""
    TEST = "test"


class Split(NamedTuple):
    """One drug, one training set and one test set, by name. Workers work out the rows."""

    kind: Kind
    drug: str
    part: str = ""
    """The tissue, the permutation's number, or the test cohort."""
    repeat: int = 1
    fold: int = 1
    fraction: float = 1.0

    def __str__(self) -> str:
        place = f"repeat {self.repeat}, fold {self.fold}" if self.kind not in (Kind.FINAL, Kind.TEST) else ""
        return ", ".join(filter(None, (self.drug, self.kind, self.part, place)))


class Task(NamedTuple):
    split: Split
    model: str
    key: str
    """A digest of the data, the settings and the code that decide the result."""


SCORED = np.dtype([("row", "<i4"), ("label", "i1"), ("call", "i1"), ("score", "<f8"), ("potency", "<f8")])


class Result(NamedTuple):
    scored: np.ndarray
    """Variants x test samples, of type SCORED. The first variant is the model itself; others are its balance
    factors. In a sweep they are the grid points."""
    genes: np.ndarray
    """The columns selected; empty where the model was given all."""
    details: dict[str, Any]


def scored(rows: np.ndarray, labels: Any, potency: Any, scores: np.ndarray, calls: np.ndarray) -> np.ndarray:
    table = np.empty(np.atleast_2d(calls).shape, dtype=SCORED)
    table["row"], table["label"], table["potency"], table["score"], table["call"] = rows, labels, potency, scores, calls
    return table
