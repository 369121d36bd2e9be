"""The papers' own tests. They are there to set beside the papers, and the verdict never uses them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from drugbench.evaluation.significance import DIGITS
from drugbench.report.comparing.contests import Contest
from drugbench.report.runs import Run

TURKI = "As in Turki & Wei 2017, Table 4. Every training size is scored on the same patients, so p is too small."
BORISOV = "As in Borisov et al. 2021, Table 2. The p-values are not adjusted, and need two or more data sets."


def turki_wilcoxon(runs: Sequence[Run]) -> pd.DataFrame:
    """Each pair of models, over every cohort and training size of the runs, by the normal approximation."""
    tables = [
        run["test_summary"].pivot(index=["cohort", "drug", "train_fraction"], columns="model", values="auc")
        for run in runs
        if len(run.config["train_fractions"]) > 1 and len(run["test_summary"])
    ]
    if not tables:
        return pd.DataFrame()
    areas = pd.concat(tables)
    areas = areas[~areas.reset_index().duplicated().to_numpy()]
    rows = []
    for a, b in combinations(areas, 2):
        if len(differences := (areas[a] - areas[b]).dropna().round(DIGITS)) > 1:
            nonzero = differences[differences != 0]
            ranks = nonzero.abs().rank()
            z = (ranks * np.sign(nonzero)).sum() / np.sqrt((ranks**2).sum()) if len(ranks) else 0
            figures = {"n": len(differences), "difference": differences.mean(), "p": 2 * stats.norm.sf(abs(z))}
            rows.append({"model_a": a, "model_b": b, **figures, "note": TURKI})
    return pd.DataFrame(rows)


def _median_at(runs: Sequence[Run], model: str, figure: str, factor: float) -> float:
    tables = (run["balance"] for run in runs if len(run["balance"]))
    found = [value for t in tables for value in t[figure][(t.model == model) & (t.balance_factor == factor)].dropna()]
    return float(np.median(found)) if found else np.nan


def borisov_t_test(runs: Sequence[Run], contests: Sequence[Contest]) -> pd.DataFrame:
    """Each learner with and without FloWPS, by a paired t-test over the AUCs of independent contests."""
    areas = pd.DataFrame([contest.level.mean() for contest in contests])
    rows = []
    for trimmed in (model for model in areas if model.startswith("flowps_")):
        learner = trimmed.removeprefix("flowps_")
        pairs = areas.reindex(columns=[f"untrimmed_{learner}", trimmed]).dropna().to_numpy()
        if len(pairs):
            gains = (pairs[:, 1] - pairs[:, 0]).round(DIGITS)
            rows.append(
                {
                    "learner": learner,
                    "n": len(pairs),
                    "median_auc_without": np.median(pairs[:, 0]),
                    "median_auc_with": np.median(pairs[:, 1]),
                    "p": stats.ttest_1samp(gains, 0).pvalue if np.ptp(gains) else np.nan,
                    "median_sensitivity_b4": _median_at(runs, trimmed, "sensitivity", 4),
                    "median_specificity_b025": _median_at(runs, trimmed, "specificity", 0.25),
                    "note": BORISOV,
                }
            )
    return pd.DataFrame(rows)
