"""A contest is a place where models met on the same samples. Its design decides the test."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from drugbench.evaluation import significance
from drugbench.evaluation.intervals import Estimate, auc_interval, fold_interval
from drugbench.evaluation.metrics import RANGES
from drugbench.evaluation.significance import DIGITS, LEVEL, Difference
from drugbench.report.runs import CHANCE, CONTROLS, TISSUE

LOWER_IS_BETTER = ("rmse", "ambiguous_rate")
CROSSVAL, COHORT = "cross-validation", "test cohort"


@dataclass(eq=False, kw_only=True)
class Contest(ABC):
    scope: str
    """Its name in the tables and in the verdict."""
    design: str
    metric: str
    values: pd.DataFrame
    """A column for each model. Only values in one row are ever paired."""
    chance: pd.DataFrame
    """What guessing would score, laid out like `values`."""
    drug: str = ""
    cohort: str = ""
    runs: list[str] = field(default_factory=list)
    incomplete: set[str] = field(default_factory=set)
    sees_test: set[str] = field(default_factory=set)
    sources: set[Any] = field(default_factory=set)
    """Contests that share one of these were held on the same data, and are no independent evidence."""
    unit: ClassVar[str]

    @abstractmethod
    def estimate(self, model: str) -> tuple[Estimate, int]:
        """The model's figure, and how many units it rests on."""

    @abstractmethod
    def test(self, model: str, other: str) -> Difference:
        """The first model less the second, which may be chance."""

    @property
    def sign(self) -> int:
        return -1 if self.metric in LOWER_IS_BETTER else 1

    @cached_property
    def level(self) -> pd.DataFrame:
        """The figures that ranks are taken from: the models that can be ranked, on the rows that they all have."""
        return self.values

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return (-self.sign * self.level.round(DIGITS)).rank(axis=1)

    def _order(self, mean: float, mean_rank: float) -> tuple[float, ...]:
        return (-self.sign * round(mean, DIGITS),)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Best first. Models that lack some of the others' rows come last, and have no rank."""
        mean_ranks, wins = self.ranks.mean(), self.ranks.eq(self.ranks.min(axis=1), axis=0).sum()
        estimates = {model: self.estimate(model) for model in self.values}
        keys = {model: self._order(estimates[model][0].value, mean_ranks[model]) for model in self.level}
        rows = [
            {
                "model": model,
                "rank": 1 + sum(key < keys[model] for key in keys.values()) if model in keys else np.nan,
                **dict(zip(("mean", "low", "high"), estimate, strict=True)),
                "mean_rank": mean_ranks.get(model, np.nan),
                "wins": wins.get(model, np.nan),
                "n": n,
                "unit": self.unit,
                "complete": model not in self.incomplete,
                "sees_test_expression": model in self.sees_test,
            }
            for model, (estimate, n) in estimates.items()
        ]
        return pd.DataFrame(rows).sort_values("rank", kind="stable", ignore_index=True)

    def _family(self, name: str, pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[Any, ...]]:
        tests = [self.test(*pair) for pair in pairs]
        adjusted = significance.holm(np.array([test.p for test in tests]))
        for (a, b), test, p_holm in zip(pairs, tests, adjusted, strict=True):
            better = (a if self.sign * test.difference > 0 else b) if p_holm < LEVEL else ""
            yield name, a, b, *test, p_holm, better, not {a, b} & self.incomplete

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        """Three questions, each a family for Holm: which model is better, which beat tissue, and which beat chance."""
        entrants = [model for model in self.ranking.model if model != CHANCE]
        real = [model for model in entrants if model != TISSUE]
        rows = [
            *self._family("models", list(combinations(real, 2))),
            *self._family("tissue", [(model, TISSUE) for model in real if TISSUE in entrants]),
            *self._family("chance", [(model, CHANCE) for model in entrants if self.chance[model].notna().any()]),
        ]
        columns = ["family", "model_a", "model_b", *Difference._fields, "p_holm", "better", "complete"]
        return pd.DataFrame(rows, columns=columns)

    def beats_chance(self, model: str) -> bool:
        return bool(((self.pairwise.family == "chance") & (self.pairwise.better == model)).any())

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return dict(zip(self.values, self.values.to_numpy(float).T, strict=True))

    def _differences(self, model: str, other: str) -> np.ndarray:
        return self._columns[model] - (self.chance[model].to_numpy() if other == CHANCE else self._columns[other])


@dataclass(eq=False, kw_only=True)
class Folds(Contest):
    """One drug's cross-validation. Rows are folds, named by repeat, fold and the fingerprint of the partition."""

    unit = "folds"

    @cached_property
    def _shared(self) -> np.ndarray:
        """The folds that the complete models share or, while none is complete, those that are well on their way."""
        counts = self.values.count()
        real = [model for model in self.values if model not in CONTROLS] or list(self.values)
        complete = [model for model in real if model not in self.incomplete]
        advanced = [model for model in real if 2 * counts[model] > counts[real].max()]
        return self.values[complete or advanced].notna().all(axis=1).to_numpy()

    @cached_property
    def level(self) -> pd.DataFrame:
        return self.values[self._shared].dropna(axis=1)

    def _known(self, values: np.ndarray) -> tuple[np.ndarray, int]:
        """The values on the shared folds, and how many folds a repeat has among them."""
        known = self._shared & ~np.isnan(values)
        return values[known], int(np.bincount(self.values.index.codes[0][known], minlength=1).max())

    def estimate(self, model: str) -> tuple[Estimate, int]:
        values, folds = self._known(self._columns[model])
        return fold_interval(values, folds, RANGES[self.metric]) if folds else Estimate(*[np.nan] * 3), len(values)

    def test(self, model: str, other: str) -> Difference:
        return significance.corrected_t(*self._known(self._differences(model, other)))


@dataclass(eq=False, kw_only=True)
class Patients(Contest):
    """One drug on one test cohort. Rows are patients, named with their label, and the values are scores."""

    unit = "patients"

    @cached_property
    def _labels(self) -> np.ndarray:
        return self.values.index.get_level_values("label").to_numpy()

    @cached_property
    def level(self) -> pd.DataFrame:
        return pd.DataFrame([{model: self.estimate(model)[0].value for model in self.values}])

    def estimate(self, model: str) -> tuple[Estimate, int]:
        return auc_interval(self._labels, self._columns[model]), len(self.values)

    def test(self, model: str, other: str) -> Difference:
        if other == CHANCE:
            return significance.above_chance(self._labels, self._columns[model])
        return significance.delong(self._labels, self._columns[model], self._columns[other])


@dataclass(eq=False, kw_only=True)
class Across(Contest):
    """Several drugs or cohorts. Rows are their contests, and the values each model's figure there."""

    unit = "data sets"

    def _order(self, mean: float, mean_rank: float) -> tuple[float, ...]:
        return (round(mean_rank, DIGITS), *super()._order(mean, mean_rank))

    def estimate(self, model: str) -> tuple[Estimate, int]:
        values = self._columns[model]
        mean, n = float(values.mean()), len(values)
        reach = stdtrit(n - 1, 0.975) * values.std(ddof=1) / np.sqrt(n)
        return Estimate(mean, *np.clip([mean - reach, mean + reach], *RANGES[self.metric])), n

    def test(self, model: str, other: str) -> Difference:
        return significance.wilcoxon(self._differences(model, other))

    @cached_property
    def friedman(self) -> significance.Friedman | None:
        return significance.friedman(self.ranks.to_numpy()) if self.ranks.shape[1] > 1 else None

    @property
    def powerless(self) -> list[str]:
        """The families that are so large that not even a win on every row would pass Holm's adjustment."""
        sizes = self.pairwise.family.value_counts(sort=False)
        return list(sizes.index[sizes * 2.0 ** (1 - len(self.values)) >= LEVEL])
