"""The figures of one model on one test cohort."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from drugbench.evaluation import metrics
from drugbench.evaluation.intervals import UNKNOWN, auc_interval, rate_interval, spearman_interval
from drugbench.labels.classes import MISSING, RESISTANT, SENSITIVE, class_sizes


def per_patient(samples: pd.DataFrame) -> pd.DataFrame:
    """One row for each patient and label, with the mean score and the commonest call: arrays are not patients."""
    if not samples.duplicated(["patient", "label"]).any():
        return samples
    together = samples.groupby(["patient", "label"], sort=False)
    calls = {"call": together.call.transform(lambda calls: calls.mode().iloc[0])} if "call" in samples else {}
    return samples.assign(score=together.score.transform("mean"), **calls).drop_duplicates(["patient", "label"])


def welch_p(first: np.ndarray, second: np.ndarray) -> float:
    """The two-sided p of Welch's t-test, which is what R's `t.test` gives."""
    if min(len(first), len(second)) < 2:
        return np.nan
    a, b = (group.var(ddof=1, dtype=float) / len(group) for group in (first, second))
    if a + b == 0:
        return np.nan
    freedom = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    return float(2 * stdtr(freedom, -abs(first.mean(dtype=float) - second.mean(dtype=float)) / np.sqrt(a + b)))


def cohort_figures(patients: pd.DataFrame) -> dict[str, float]:
    """From the columns `label`, `score`, `call` and `potency` (a continuous outcome, higher being better)."""
    labels, scores, calls, outcome = (patients[name].to_numpy() for name in ("label", "score", "call", "potency"))
    sizes = class_sizes(labels)[[RESISTANT, SENSITIVE]]
    figures = {"n": sizes.sum(), "n_sensitive": sizes[SENSITIVE], "n_resistant": sizes[RESISTANT]}
    figures |= auc_interval(labels, scores).columns("auc")
    figures["t_test_p"] = welch_p(scores[labels == SENSITIVE], scores[labels == RESISTANT])
    figures["pr_auc"] = metrics.average_precision(labels, scores) if sizes.all() else np.nan

    hits = np.array([(calls[labels == label] == label).sum() for label in (RESISTANT, SENSITIVE)])
    for name, classes in (("bac", [RESISTANT, SENSITIVE]), ("sensitivity", [SENSITIVE]), ("specificity", [RESISTANT])):
        known = sizes.all() and calls.max() < MISSING
        figures |= (rate_interval(hits[classes], sizes[classes]) if known else UNKNOWN).columns(name)

    known = ~np.isnan(outcome)
    rho = (
        spearman_interval(metrics.spearman(scores[known], outcome[known]), known.sum()) if known.sum() > 3 else UNKNOWN
    )
    return figures | rho.columns("spearman")
