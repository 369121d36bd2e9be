"""How good scores and calls are. Ambiguous samples count for nothing, except in a regressor's errors."""

import numpy as np

from drugbench.labels.classes import AMBIGUOUS, MISSING, RESISTANT, SENSITIVE, has_class

RANGES = {
    "bac": (0, 1),
    "mcc": (-1, 1),
    "auc": (0, 1),
    "pr_auc": (0, 1),
    "sensitivity": (0, 1),
    "specificity": (0, 1),
    "ambiguous_rate": (0, 1),
    "rmse": (0, np.inf),
    "pearson": (-1, 1),
    "spearman": (-1, 1),
}
"""Every metric, with the values that it can take."""


def balanced_accuracy(labels: np.ndarray, calls: np.ndarray) -> np.ndarray:
    """Along the last axis of `calls`. An ambiguous call is a miss, which makes this Kim's modified BAC."""
    return np.mean([(calls[..., labels == label] == label).mean(axis=-1) for label in (RESISTANT, SENSITIVE)], axis=0)


def share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of `others` below it, ties counting one half."""
    others = np.sort(others)
    return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    return float(share_below(scores[labels == SENSITIVE], scores[labels == RESISTANT]).mean())


def average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    """The mean precision at each sensitive sample's score: the area under the precision-recall steps."""
    sensitive, everyone = np.sort(scores[labels == SENSITIVE]), np.sort(scores[has_class(labels)])
    hits, called = (len(pool) - pool.searchsorted(sensitive, "left") for pool in (sensitive, everyone))
    return float((hits / called).mean())


def rmse(truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Along the last axis of `predictions`."""
    return np.sqrt(np.mean((predictions - truth) ** 2, axis=-1, dtype=float))


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Zero where either side is constant."""
    if x.min() == x.max() or y.min() == y.max():
        return 0.0
    x, y = x - x.mean(dtype=float), y - y.mean(dtype=float)
    return float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1))


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    return pearson(share_below(x, x), share_below(y, y))


def _of_calls(labels: np.ndarray, calls: np.ndarray) -> dict[str, float]:
    clear = has_class(labels)
    counts = np.bincount(labels[clear] * 3 + calls[clear], minlength=6).reshape(2, 3)
    rates = counts / counts.sum(axis=1, keepdims=True)
    sensitivity, specificity = rates[SENSITIVE, SENSITIVE], rates[RESISTANT, RESISTANT]
    return {
        "bac": (sensitivity + specificity) / 2,
        # MCC is the correlation of truth and call. An ambiguous call lies halfway between the classes.
        "mcc": pearson(labels[clear], np.where(calls[clear] == AMBIGUOUS, 0.5, calls[clear])),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ambiguous_rate": rates[:, AMBIGUOUS].mean(),
    }


def measure(
    labels: np.ndarray, scores: np.ndarray, calls: np.ndarray, potency: np.ndarray | None = None
) -> dict[str, float]:
    """Every metric that these samples allow. `potency` is the truth behind a regressor's scores."""
    found: dict[str, float] = {}
    if (labels == SENSITIVE).any() and (labels == RESISTANT).any():
        found |= {"auc": auc(labels, scores), "pr_auc": average_precision(labels, scores)}
        if calls.max() < MISSING:
            found |= _of_calls(labels, calls)
    if potency is not None:
        found["rmse"] = float(rmse(potency, scores))
        if len(potency) > 2:
            found |= {"pearson": pearson(scores, potency), "spearman": spearman(scores, potency)}
    return found


def cheapest_threshold(labels: np.ndarray, scores: np.ndarray, balance_factor: float) -> float:
    """The threshold with the least B x FP + FN. Ties go to the better BAC, then to the lower threshold."""
    distinct = np.unique(scores)
    thresholds = np.concatenate([[-np.inf], (distinct[1:] + distinct[:-1]) / 2, [np.inf]])
    sensitive, resistant = np.sort(scores[labels == SENSITIVE]), np.sort(scores[labels == RESISTANT])
    missed = sensitive.searchsorted(thresholds, "right")
    false_alarms = len(resistant) - resistant.searchsorted(thresholds, "right")
    cost = (balance_factor * false_alarms + missed).round(9)
    return float(thresholds[np.lexsort((missed * len(resistant) + false_alarms * len(sensitive), cost))[0]])
