"""All that `compare` finds."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from drugbench.errors import InputError, suggestion
from drugbench.report.comparing import papers
from drugbench.report.comparing.contests import Contest
from drugbench.report.comparing.gathering import across, gather, independent_sets
from drugbench.report.comparing.verdict import verdict
from drugbench.report.runs import Run
from drugbench.report.words import METRICS, listed


def _known_metric(runs: Sequence[Run], asked: str) -> str:
    metric = asked.lower().replace("-", "_")
    if metric not in METRICS:
        raise InputError(f"`{asked}` is no metric.", suggestion(metric, METRICS))
    folds = [run["folds"] for run in runs if len(run["folds"])]
    present = [name for name in METRICS if any(table[name].notna().any() for table in folds)]
    if "auc" in present and metric not in present:
        raise InputError(
            f"no model of {listed(run.name for run in runs)} has a value for `{metric}`.",
            f"Only regressors have rmse, pearson and spearman. Choose from: {', '.join(present)}.",
        )
    return metric


def _stacked(contests: Sequence[Contest], name: str) -> pd.DataFrame:
    tables = []
    for one in contests:
        table = getattr(one, name)
        head = {"scope": one.scope, "design": one.design, "cohort": one.cohort, "drug": one.drug, "metric": one.metric}
        tables += [pd.DataFrame(head, table.index).join(table)] if len(table) else []
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


class Comparison:
    """The tables `ranking` and `pairwise`, and the `verdict`, which prints as text and has its `sentences`."""

    def __init__(self, runs: Sequence[Run], metric: str) -> None:
        self._runs = runs
        self.metric = _known_metric(runs, metric)
        self.contests = gather(runs, self.metric)
        sets = independent_sets(self.contests)
        repeated = len(sets) > len({members[0].design for members in sets})
        overall = [across(members, name_runs=repeated) for members in sets]
        self.overall = [contest for contest in overall if contest]
        self.verdict = verdict(runs, list(zip(sets, overall, strict=True)), self.metric)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return _stacked([*self.overall, *self.contests], "ranking")

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        return _stacked([*self.overall, *self.contests], "pairwise")

    @cached_property
    def friedman(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"scope": one.scope, "metric": one.metric, "n": len(one.ranks), "models": one.ranks.shape[1]}
            | one.friedman._asdict()
            for one in self.overall
            if one.friedman
        )

    @cached_property
    def turki_wilcoxon(self) -> pd.DataFrame:
        return papers.turki_wilcoxon(self._runs)

    @cached_property
    def borisov_t_test(self) -> pd.DataFrame:
        contests = self.contests if self.metric == "auc" else gather(self._runs, "auc")
        return papers.borisov_t_test(self._runs, next(iter(independent_sets(contests)), []))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those that have a row."""
        names = ("ranking", "pairwise", "friedman", "turki_wilcoxon", "borisov_t_test")
        return {name: table for name in names if len(table := getattr(self, name))}

    def __repr__(self) -> str:
        return str(self.verdict)
