"""What guessing scores on each fold. It is worked out, so that a run needs no `chance` model."""

import numpy as np
import pandas as pd
from scipy.special import digamma

from drugbench.report.runs import Run

FIXED = {"auc": 0.5, "bac": 0.5, "mcc": 0.0, "pearson": 0.0, "spearman": 0.0}
PLACE = ["drug", "repeat", "fold"]


def random_precision(sensitive: pd.Series, n: pd.Series) -> pd.Series:
    """The expected average precision of a random order. In small folds it lies well above the share of sensitive."""
    harmonic = digamma(n + 1) + np.euler_gamma
    return (harmonic + (sensitive - 1) / (n - 1) * (n - harmonic)) / n


def _precision_by_fold(run: Run, tested: pd.DataFrame) -> pd.Series:
    classes = tested.assign(sensitive=tested.label == "sensitive", n=tested.label != "ambiguous")
    counts = classes.groupby(PLACE)[["sensitive", "n"]].sum()
    if run.leaves_one_out:  # Its figure is that of the pooled predictions.
        counts = counts.groupby(["drug", "repeat"]).transform("sum")
    return random_precision(counts.sensitive, counts.n)


def _error_by_fold(run: Run, tested: pd.DataFrame) -> pd.Series:
    """The RMSE of predicting, for everyone, the mean response in the other folds."""
    tested = tested.merge(run["labels"][["drug", "sample", "potency"]])
    repeat, fold = (tested.groupby(keys).potency for keys in (PLACE[:2], PLACE))
    others = (repeat.transform("sum") - fold.transform("sum")) / (repeat.transform("count") - fold.transform("count"))
    return tested.assign(error=(tested.potency - others) ** 2).groupby(PLACE).error.mean() ** 0.5


def chance_levels(run: Run, metric: str) -> pd.Series:
    """For each row of the run's folds."""
    folds = run["folds"]
    if metric in ("sensitivity", "specificity"):
        # A guesser is right in one class exactly as often as it is wrong in the other.
        return 1 - folds["specificity" if metric == "sensitivity" else "sensitivity"]
    if metric in ("pr_auc", "rmse"):
        tested = run["predictions"].drop_duplicates([*PLACE, "sample"])
        by_fold = (_precision_by_fold if metric == "pr_auc" else _error_by_fold)(run, tested)
        return folds.join(by_fold.rename("chance"), on=PLACE).chance
    return pd.Series(FIXED.get(metric, np.nan), folds.index)
