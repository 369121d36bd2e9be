"""The folds of one repeat of cross-validation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drugbench.evaluation import splits
from drugbench.evaluation.dataset import Dataset
from drugbench.evaluation.fold import Fold
from drugbench.evaluation.seeds import derive_seed, generator
from drugbench.experiment.config import CvSettings
from drugbench.labels.classes import MISSING, smaller_class


@dataclass(eq=False)
class Partition:
    """Every line with a response gets a fold; all models of a drug see the same ones."""

    data: Dataset
    cv: CvSettings
    seed: int
    tissue: int | None = None
    """Stay within the tissue with this code."""
    given: np.ndarray | None = None
    """Folds from a file. A line that has none there takes no part."""

    @cached_property
    def scope(self) -> np.ndarray:
        inside = np.ones(len(self.data.labels), dtype=bool)
        if self.tissue is not None:
            inside &= self.data.profiles.tissues == self.tissue
        if self.given is not None:
            inside &= (self.given > 0) | (self.data.labels == MISSING)
        return inside

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.where(self.scope, self.data.labels, MISSING)

    def _stratified(self, count: int) -> np.ndarray:
        return splits.stratified_folds(self._labels, self.data.groups, count, generator(self.seed, "folds"))

    @cached_property
    def folds(self) -> np.ndarray:
        if self.given is not None:
            return self.given
        if isinstance(self.cv.folds, int):
            return self._stratified(self.cv.folds)
        units = self.data.groups if self.cv.folds == "loo" else self.data.profiles.tissues
        return splits.fold_for_each(self._labels, units)

    @property
    def count(self) -> int:
        return self.cv.folds if isinstance(self.cv.folds, int) and self.given is None else int(self.folds.max())

    @cached_property
    def blocks(self) -> np.ndarray:
        """The sets in which metrics are taken: the folds themselves, unless those hold one sample each."""
        return self._stratified(splits.LOO_BLOCKS) if self.cv.folds == "loo" else self.folds

    def can_teach(self) -> bool:
        """Whether every training set has two groups of each class: one to learn from, and one to tune on."""
        folds = (self.fold(number) for number in range(1, self.count + 1))
        return all(smaller_class(splits.group_labels(self.data, fold.train)) >= 2 for fold in folds)

    def fold(self, number: int) -> Fold:
        data, seed = self.data, derive_seed(self.seed, number)
        test = np.flatnonzero(self.folds == number)
        train = splits.without(np.flatnonzero(self.scope), test, data.groups)
        if self.cv.folds == "tissue":
            train = train[data.profiles.tissues[train] != data.profiles.tissues[test[0]]]
        if self.cv.folds == "loo":
            train = splits.counterweighted(train, test, data.labels, generator(seed, "counterweight"))
        return Fold(data, train, test, seed, self.cv.inner_folds)
