"""Make the expression of a test cohort comparable with that of the training data."""

import numpy as np

from drugbench.errors import InputError, suggestion
from drugbench.models.harmonize.batches import combat, zscore
from drugbench.models.harmonize.quantiles import mean_distribution, onto_distribution, ranks

__all__ = ["METHODS", "MIN_COHORT", "NEEDS_COHORT", "check_cohort_size", "harmonize"]

METHODS = ("combat", "zscore", "quantile", "rank", "shambhala", "none")
NEEDS_COHORT = ("combat", "zscore")
"""These estimate each gene's mean and spread in the cohort. The others treat each of its samples alone."""
MIN_COHORT = 10


def check_cohort_size(method: str, size: int, name: str = "this one") -> None:
    if method in NEEDS_COHORT and size < MIN_COHORT:
        raise InputError(
            f"`{method}` needs a cohort of at least {MIN_COHORT} samples, and {name} has {size}.",
            "It estimates each gene's mean and spread in the cohort, and with so few it would erase their differences.",
            "Harmonise each sample alone: `rank`, `shambhala`, or `quantile` (onto the training data).",
        )


def harmonize(
    method: str,
    train: np.ndarray,
    cohort: np.ndarray,
    *,
    calibration: np.ndarray | None = None,
    reference: np.ndarray | None = None,
    seed: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """The training data and the cohort after harmonisation, as float64.

    All arrays are samples x genes, on the same genes and a log2 scale, without NaN; none is changed. `calibration`,
    `reference` and `seed` are Shambhala's, and the training data stand in for a set that is not given.
    """
    if method not in METHODS:
        raise InputError(f"there is no harmonisation called {method!r}.", suggestion(method, METHODS))
    check_cohort_size(method, len(cohort))
    train, cohort = _as_float(train), _as_float(cohort)
    match method:
        case "combat":
            return combat(train, cohort)
        case "zscore":
            return zscore(train), zscore(cohort)
        case "quantile":
            target = mean_distribution(train)
            return onto_distribution(train, target), onto_distribution(cohort, target)
        case "rank":
            return ranks(train), ranks(cohort)
        case "shambhala":
            # Imported here, since it alone needs numba and scikit-learn.
            from drugbench.models.harmonize.shambhala import Shambhala

            sets = (train if given is None else _as_float(given) for given in (calibration, reference))
            shambhala = Shambhala(*sets, seed=seed)
            return shambhala.transform(train), shambhala.transform(cohort)
    return train, cohort


def _as_float(X: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(X, dtype=np.float64)
