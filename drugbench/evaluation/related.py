"""The other responses that a multi-drug model learns from."""

import numpy as np

from drugbench.evaluation.dataset import Dataset

LEAST_OVERLAP = 10


def _correlations(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pearson's r of each column with `own`, over the lines that have both; -inf where it is unknown."""
    both = ~np.isnan(others) & ~np.isnan(own)[:, None]
    overlap = both.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        x, y = (np.where(both, v - np.where(both, v, 0).sum(axis=0) / overlap, 0) for v in (own[:, None], others))
        r = (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0))
    return np.where((overlap >= LEAST_OVERLAP) & np.isfinite(r), r, -np.inf)


def related_responses(
    data: Dataset, train: np.ndarray, wanted: int | tuple[str, ...], *, all_measures: bool
) -> np.ndarray:
    """Training rows x responses: the drug's own first, then those named, or else the best correlated ones.

    With `all_measures`, the drug's other measures always join, and other drugs compete with each of theirs.
    """
    own = data.potency[train]
    if data.screen is None or data.measure is None:
        return own[:, None]
    others, drugs = data.screen.potency[train], np.array(data.screen.drugs)
    same_drug, same_measure = drugs == data.drug, np.array(data.screen.measures) == data.measure.name
    r = _correlations(own, others)
    usable = np.isfinite(r) & (same_measure | all_measures)
    rivals = np.flatnonzero(usable & ~same_drug)
    if isinstance(wanted, int):
        rivals = rivals[np.argsort(-r[rivals], kind="stable")[:wanted]]
    else:
        rivals = rivals[np.isin(drugs[rivals], wanted)]
    return np.column_stack([own, others[:, usable & same_drug & ~same_measure], others[:, rivals]])
