"""The four things that a sample can be for a drug, and the cutoffs between them."""

from typing import NamedTuple

import numpy as np

RESISTANT, SENSITIVE, AMBIGUOUS, MISSING = range(4)
CLASS_NAMES = ("resistant", "sensitive", "ambiguous", "missing")


def has_class(labels: np.ndarray) -> np.ndarray:
    """Which samples are clearly sensitive or resistant."""
    return labels <= SENSITIVE


def class_sizes(labels: np.ndarray) -> np.ndarray:
    """How many samples carry each label, in the order of CLASS_NAMES."""
    return np.bincount(labels, minlength=len(CLASS_NAMES))


def smaller_class(labels: np.ndarray) -> int:
    return int(class_sizes(labels)[:AMBIGUOUS].min())


class Cutoffs(NamedTuple):
    """Potencies: below the first is resistant, and above the second sensitive."""

    resistant: float
    sensitive: float

    def classify(self, potency: np.ndarray) -> np.ndarray:
        labels = np.full(potency.shape, AMBIGUOUS, dtype=np.int8)
        labels[potency < self.resistant] = RESISTANT
        labels[potency > self.sensitive] = SENSITIVE
        labels[np.isnan(potency)] = MISSING
        return labels
