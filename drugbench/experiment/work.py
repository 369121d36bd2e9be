"""What a worker does with a split."""

import time
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from drugbench.evaluation import training, transfer
from drugbench.evaluation.fold import Fold
from drugbench.evaluation.recipe import Recipe
from drugbench.evaluation.seeds import digest
from drugbench.experiment.tasks import Kind, Result, Split, scored
from drugbench.experiment.workload import Workload
from drugbench.labels.classes import MISSING, has_class
from drugbench.models.sharing import sharing

PATIENCE = 20
"""Seconds after which a worker hands in what it has, so that an interruption loses little."""
NO_GENES = np.zeros(0, dtype=np.int32)


class CrossValidating:
    """The models of one outer fold."""

    def __init__(self, workload: Workload, split: Split) -> None:
        self.workload, self.split = workload, split

    @cached_property
    def fold(self) -> Fold:
        partition = self.workload.partition(self.split)
        fold = partition.fold(self.split.fold)
        if self.split.kind in (Kind.LEAKY, Kind.LEAKY_SHUFFLED):
            fold.selects_on = transfer.whole(fold.data, partition.seed)
        return fold

    @cached_property
    def place(self) -> dict[str, Any]:
        """The block that the fold is scored in, and a fingerprint of its whole repeat."""
        partition = self.workload.partition(self.split)
        tested = partition.folds > 0
        sets = (self.workload.sample_codes, partition.data.labels, partition.folds, partition.blocks)
        return {"block": int(partition.blocks[self.fold.test[0]]), "partition": digest(*(v[tested] for v in sets))[:12]}

    def _result(self, scores: np.ndarray, calls: np.ndarray, genes: np.ndarray = NO_GENES, **details: Any) -> Result:
        data, test = self.fold.data, self.fold.test
        return Result(scored(test, data.labels[test], data.potency[test], scores, calls), genes, self.place | details)

    def run(self, model: str) -> Result:
        fold, split = self.fold, self.split
        if model in self.workload.outside:
            outside = self.workload.outside[model][split.drug, split.repeat]
            return self._result(outside.scores[fold.test], outside.calls[fold.test])
        recipe = self.workload.recipes[model]
        if split.kind is Kind.SWEEP:
            return self._result(*training.sweep(fold, recipe, recipe.points))
        point = training.tune(fold, recipe)
        trained = training.train(fold, recipe, point)
        if split.kind is not Kind.CV:
            return self._result(trained.scores, trained.calls)

        factors, wants_importance, wants_success = self.workload.extras(model)
        details: dict[str, Any] = {"point": recipe.points.index(point), "n_train": trained.n_train}
        thresholds = training.balance_thresholds(fold, recipe, point, factors) if factors else []
        if wants_importance:
            details["importance"] = trained.estimator.gene_importances(trained.queries).tolist()
        if wants_success:
            details["successes"] = _successes(trained, fold.data.labels[fold.test])
        if empty := getattr(trained.estimator, "empty_windows_", 0):
            details["empty_windows"] = int(empty)
        lists_genes = recipe.selection.method != "all" or wants_importance or wants_success
        calls = np.array([trained.calls, *(trained.scores > threshold for threshold in thresholds)])
        genes = fold.genes(recipe.selection) if lists_genes and not recipe.definition.reads_tissue else NO_GENES
        return self._result(trained.scores, calls, genes, thresholds=thresholds, **details)


def _successes(trained: training.Trained, labels: np.ndarray) -> list[int]:
    """For each gene, the test samples in which the true class's network predicts it better (Kim, Fig. 10)."""
    errors, rows = trained.estimator.gene_errors(trained.queries), np.flatnonzero(has_class(labels))
    return (errors[labels[rows], rows] < errors[1 - labels[rows], rows]).sum(axis=0).tolist()


class Fitting:
    """The models of one whole training set."""

    def __init__(self, workload: Workload, split: Split) -> None:
        self.workload, self.split = workload, split
        self._folds: dict[bool, tuple[Fold, Fold]] = {}

    def _folds_for(self, recipe: Recipe) -> tuple[Fold, Fold]:
        """The fold to tune in, which knows nothing of any cohort, and the fold to score."""
        if recipe.reads_screen not in self._folds:
            workload, split = self.workload, self.split
            data, seed = workload.training_set(split, recipe.reads_screen), workload.fit_seed(split.drug)
            if split.kind is Kind.TEST:
                scoring = transfer.towards(data, workload.trials[split.part].cohort, workload.harmonizer, seed)
            else:
                scoring = transfer.check_fold(data, seed)
            self._folds[recipe.reads_screen] = transfer.whole(data, seed, workload.config.cv.inner_folds), scoring
        return self._folds[recipe.reads_screen]

    def run(self, model: str) -> Result:
        recipe = self.workload.recipes[model]
        tuning, fold = self._folds_for(recipe)
        point = training.tune(tuning, recipe)
        trained = training.train(fold, recipe, point)
        table = scored(np.arange(len(fold.test)), MISSING, np.nan, trained.scores, trained.calls)
        details: dict[str, Any] = {"point": recipe.points.index(point), "n_train": trained.n_train}
        if self.split.kind is Kind.NETWORK:
            details["edges"] = [np.asarray(edges).tolist() for edges in trained.estimator.edges()]
            return Result(table, fold.genes(recipe.selection), details)
        return Result(table, NO_GENES, details)


def run_split(workload: Workload, split: Split, models: Sequence[str]) -> list[Result | str]:
    """A result, or the reason for a failure, for the first few of the models: as many as patience allows."""
    whole_set = split.kind in (Kind.FINAL, Kind.TEST, Kind.NETWORK)
    runner = Fitting(workload, split) if whole_set else CrossValidating(workload, split)
    outcomes: list[Result | str] = []
    deadline = time.monotonic() + PATIENCE
    with sharing(), warnings.catch_warnings(action="ignore"):
        for model in models:
            started = time.thread_time()
            try:
                result = runner.run(model)
                result.details["seconds"] = time.thread_time() - started
                outcomes.append(result)
            except (Exception, SystemExit) as error:
                outcomes.append(f"{type(error).__name__}: {error}")
            if time.monotonic() > deadline:
                break
    return outcomes
