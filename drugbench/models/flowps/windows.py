"""Feature trimming and the floating window: which genes and which samples predict one query."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Neighbourhood(NamedTuple):
    """The training samples, nearest first, on the genes that a query keeps. The first k columns are window k.

    Values are measured from the nearest sample. No learner minds the shift, and running sums of the shifted values are
    exact for read counts and for a gene that is constant in the window.
    """

    genes: np.ndarray
    """Columns of the training matrix."""
    values: np.ndarray
    """Genes by samples."""
    labels: np.ndarray
    query: np.ndarray


def neighbourhoods(
    profiles: np.ndarray, labels: np.ndarray, query: np.ndarray, m: np.ndarray
) -> Iterator[tuple[slice, Neighbourhood]]:
    """Each distinct neighbourhood of a query, with the stretch of the ascending `m` that gives it.

    `profiles` is genes by samples. A gene is kept when more than m samples lie strictly on either side of the query.
    Values of m that keep no gene are in no stretch.
    """
    offsets = profiles - query[:, None]
    flanking = np.minimum((offsets > 0).sum(axis=1), (offsets < 0).sum(axis=1))
    survives = np.searchsorted(m, flanking)
    squares = offsets**2
    start = 0
    for stop in sorted(set(survives.tolist()) - {0}):
        genes = (survives >= stop).nonzero()[0]
        nearest_first = squares.take(genes, axis=0).sum(axis=0).argsort(kind="stable")
        values = profiles.take(genes, axis=0).take(nearest_first, axis=1)
        origin = values[:, :1]
        yield (
            slice(start, stop),
            Neighbourhood(genes, values - origin, labels[nearest_first], query[genes] - origin[:, 0]),
        )
        start = stop
