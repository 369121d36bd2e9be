"""Everything that a worker needs, sent to it once."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from drugbench.evaluation import splits
from drugbench.evaluation.dataset import Dataset
from drugbench.evaluation.recipe import Recipe
from drugbench.evaluation.seeds import derive_seed, generator
from drugbench.evaluation.transfer import Cohort, Harmonizer
from drugbench.experiment.config import Config
from drugbench.experiment.partitions import Partition
from drugbench.experiment.tasks import Kind, Split
from drugbench.labels.classes import smaller_class


class Trial(NamedTuple):
    cohort: Cohort
    barred: np.ndarray
    """The training rows that are in the cohort too, or share a donor with one that is."""


class OutsideScores(NamedTuple):
    """Another tool's scores and calls for one drug and repeat, with an entry for each sample of the study."""

    scores: np.ndarray
    calls: np.ndarray


class Extras(NamedTuple):
    """What a model's cross-validation result holds on request."""

    balance_factors: list[float]
    importance: bool
    success_rates: bool


@dataclass(kw_only=True, eq=False)
class Workload:
    config: Config
    datasets: dict[str, Dataset]
    recipes: dict[str, Recipe]
    sample_codes: np.ndarray
    """A number for each sample that depends on its name alone, by which runs can tell that they used the same folds."""
    tissues: list[str]
    """The name of each tissue code."""
    given_folds: dict[tuple[str, int], np.ndarray] = field(default_factory=dict)
    outside: dict[str, dict[tuple[str, int], OutsideScores]] = field(default_factory=dict)
    trials: dict[str, Trial] = field(default_factory=dict)
    harmonizer: Harmonizer = field(default_factory=Harmonizer)
    _recent: dict[Split, Partition] = field(default_factory=dict, init=False)

    def partition(self, split: Split) -> Partition:
        """The partition that a split belongs to. Neighbouring splits mostly share theirs."""
        key = split._replace(fold=0)
        if (partition := self._recent.get(key)) is None:
            partition = self._partition(split)
            self._recent = {key: partition}
        return partition

    def _partition(self, split: Split) -> Partition:
        data, cv, seed = self.datasets[split.drug], self.config.cv, self.config.seed
        if split.kind is Kind.PERMUTATION:
            data = splits.shuffled(data, generator(seed, split.drug, "permutation", split.part))
        if split.kind is Kind.LEAKY_SHUFFLED:
            data = splits.shuffled(data, generator(seed, split.drug, "leak", split.repeat))
        seed = derive_seed(seed, split.drug, split.part, split.repeat)
        if split.kind is Kind.WITHIN_TISSUE:
            return Partition(data, cv, seed, tissue=self.tissues.index(split.part))
        return Partition(data, cv, seed, given=self.given_folds.get((split.drug, split.repeat)))

    def fit_seed(self, drug: str) -> int:
        return derive_seed(self.config.seed, drug, "fit")

    def _allowed(self, split: Split) -> np.ndarray:
        everyone = np.arange(len(self.sample_codes))
        return np.setdiff1d(everyone, self.trials[split.part].barred) if split.kind is Kind.TEST else everyone

    def training_rows(self, split: Split) -> np.ndarray:
        """The lines with a response that `fit` trains on."""
        measured = np.intersect1d(self.datasets[split.drug].measured, self._allowed(split))
        return splits.fraction_of(measured, split.fraction, generator(self.fit_seed(split.drug), "fraction"))

    def training_set(self, split: Split, reads_screen: bool) -> Dataset:
        """Those lines and, for a multi-drug model, the ones that were screened with other drugs only."""
        data, rows = self.datasets[split.drug], self.training_rows(split)
        if reads_screen and data.screen:
            rows = np.union1d(rows, np.setdiff1d(self._allowed(split), data.measured))
        data = data.take(rows)
        return replace(data, has_classes=data.has_classes and smaller_class(data.labels) > 1)

    def extras(self, model: str) -> Extras:
        if model not in self.recipes:
            return Extras([], False, False)
        config, estimator = self.config, self.recipes[model].definition.estimator
        return Extras(
            config.balance_factors,
            config.feature_importance and hasattr(estimator, "gene_importances"),
            config.studies.genes and hasattr(estimator, "gene_errors"),
        )
