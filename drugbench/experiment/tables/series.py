"""A stage's results, gathered by drug and model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from drugbench.evaluation.intervals import UNKNOWN, fold_interval
from drugbench.evaluation.metrics import RANGES, measure
from drugbench.experiment.store import Store
from drugbench.experiment.tasks import Kind, Result, Split
from drugbench.labels.classes import has_class

Place = tuple[int, int]
"""A repeat, and a block within it."""


def joined(results: Iterable[Result], variant: int = 0) -> np.ndarray:
    parts = [result.scored[variant] for result in results]
    # Joined as bytes, since numpy compares the fields of every pair of structured arrays that it concatenates.
    return np.frombuffer(b"".join(part.tobytes() for part in parts), parts[0].dtype)


def estimate_columns(
    name: str, values: dict[Place, float], limits: tuple[float, float], pooled: Sequence[float] = ()
) -> dict[str, float]:
    """A figure with its interval and its sd over repeats. It is the mean of the blocks, or of `pooled` repeats."""
    known = {place: value for place, value in values.items() if not np.isnan(value)}
    if not known:
        return {name: np.nan, f"{name}_sd": np.nan} | UNKNOWN.columns(name)
    by_repeat = defaultdict(list)
    for (repeat, _), value in known.items():
        by_repeat[repeat].append(value)
    repeats = list(pooled) or [sum(own) / len(own) for own in by_repeat.values()]
    folds = max(map(len, by_repeat.values()))
    estimate = fold_interval(np.array(list(known.values())), folds, limits, float(np.mean(pooled)) if pooled else None)
    spread = float(np.std(repeats, ddof=1)) if len(repeats) > 1 else np.nan
    return {name: estimate.value, f"{name}_sd": spread} | estimate.columns(name)


@dataclass
class Series:
    """One model's results on all splits of one kind, drug and part."""

    drug: str
    model: str
    part: str
    regresses: bool
    pooled: bool
    """Whether a repeat's predictions are scored together, as in leave-one-out."""
    planned: int = 0
    done: list[tuple[Split, Result]] = field(default_factory=list)
    _measured: dict[int, dict[Place, dict[str, float]]] = field(default_factory=dict)

    @property
    def names(self) -> dict[str, str]:
        return {"drug": self.drug, "model": self.model}

    @property
    def complete(self) -> bool:
        return len(self.done) == self.planned

    @cached_property
    def blocks(self) -> dict[Place, list[Result]]:
        blocks = defaultdict(list)
        for split, result in self.done:
            blocks[split.repeat, result.details["block"]].append(result)
        return dict(sorted(blocks.items()))

    @cached_property
    def n(self) -> int:
        """How many samples with a class were scored."""
        scored = joined(result for _, result in self.done) if self.done else None
        return 0 if scored is None else len(np.unique(scored["row"][has_class(scored["label"])]))

    def _measure(self, results: Iterable[Result], variant: int) -> dict[str, float]:
        scored = joined(results, variant)
        return measure(scored["label"], scored["score"], scored["call"], scored["potency"] if self.regresses else None)

    def by_block(self, variant: int = 0) -> dict[Place, dict[str, float]]:
        if variant not in self._measured:
            self._measured[variant] = {place: self._measure(block, variant) for place, block in self.blocks.items()}
        return self._measured[variant]

    def summary(self, metrics: Iterable[str], variant: int = 0) -> dict[str, float]:
        repeats = defaultdict(list)
        for split, result in self.done if self.pooled else ():
            repeats[split.repeat].append(result)
        whole = [self._measure(results, variant) for results in repeats.values()]
        columns: dict[str, float] = {}
        for name in metrics:
            values = {place: found.get(name, np.nan) for place, found in self.by_block(variant).items()}
            columns |= estimate_columns(name, values, RANGES[name], [found[name] for found in whole if name in found])
        return columns


class Results:
    """Everything that the store knows about one stage."""

    def __init__(self, store: Store, stage: str) -> None:
        self.context: dict[str, Any] = store.note(f"{stage} context")
        self.models: dict[str, dict[str, Any]] = self.context["models"]
        self._series: dict[Kind, dict[tuple[str, str, str], Series]] = defaultdict(dict)
        self._failures = []
        for split, model, outcome in store.outcomes(stage):
            of_kind, key = self._series[split.kind], (split.drug, split.part, model)
            if key not in of_kind:
                regresses, pooled = self.models[model]["regresses"], self.context.get("folds") == "loo"
                of_kind[key] = Series(split.drug, model, split.part, regresses, pooled)
            of_kind[key].planned += 1
            if isinstance(outcome, Result):
                of_kind[key].done.append((split, outcome))
            elif outcome:
                self._failures.append({"drug": split.drug, "model": model} | split._asdict() | {"error": outcome})

    def of(self, kind: Kind) -> list[Series]:
        return list(self._series[kind].values())

    def find(self, kind: Kind, drug: str, part: str, model: str) -> Series | None:
        series = self._series[kind].get((drug, part, model))
        return series if series and series.done else None

    def parameters(self, model: str, result: Result) -> str:
        """The grid point that was chosen, as JSON."""
        return self.models[model]["points"][result.details.get("point", 0)]

    def failures(self) -> pd.DataFrame:
        return pd.DataFrame(self._failures)
