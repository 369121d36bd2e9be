"""One class's co-expression network (Kim et al. 2016, step 2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Neighbourhoods(NamedTuple):
    """The neighbours of some genes, at several thresholds at once."""

    genes: np.ndarray
    ranked: np.ndarray
    """(genes, candidates): the other genes, most correlated first. A threshold keeps the start of this list."""
    degrees: np.ndarray
    """(genes, thresholds): how many it keeps. Thresholds fall, so degrees grow."""


class Network:
    """The samples of one class, and the correlations between their genes."""

    def __init__(self, members: np.ndarray) -> None:
        self.means = members.mean(axis=0)
        # A constant gene is correlated with nothing, not even through the rounding of its mean.
        self.centred = (members - self.means) * (np.ptp(members, axis=0) > 0)
        self.gram = self.centred.T @ self.centred

    def correlations(self, genes: np.ndarray) -> np.ndarray:
        """Pearson's r of these genes with all genes; zero for a gene with itself."""
        norms = np.sqrt(np.diag(self.gram))
        norms[norms == 0] = 1
        correlations = np.clip(self.gram[genes] / np.outer(norms[genes], norms), -1, 1)
        correlations[np.arange(len(genes)), genes] = 0
        return correlations

    def neighbourhoods(self, genes: np.ndarray, thresholds: Sequence[float]) -> Neighbourhoods:
        """Join two genes when their absolute correlation is above the threshold."""
        strengths = np.abs(self.correlations(genes))
        degrees = np.column_stack([(strengths > threshold).sum(axis=1) for threshold in thresholds])
        ranked = np.argsort(-strengths, axis=1)[:, : degrees.max()].copy()
        return Neighbourhoods(genes, ranked, degrees)

    def edges(self, threshold: float) -> np.ndarray:
        """One row (i, j, correlation) for each edge, with i < j."""
        correlations = self.correlations(np.arange(len(self.means)))
        first, second = np.nonzero(np.triu(np.abs(correlations) > threshold))
        return np.column_stack([first, second, correlations[first, second]])
