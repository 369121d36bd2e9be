"""One training set and one test set. Whatever is learned before a model runs is learned here, from the first."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from drugbench.evaluation import splits
from drugbench.evaluation.dataset import Dataset, frozen
from drugbench.evaluation.recipe import Recipe, Selection
from drugbench.evaluation.related import related_responses
from drugbench.evaluation.seeds import derive_seed, generator
from drugbench.labels.classes import MISSING, has_class, smaller_class
from drugbench.models.definition import Learns
from drugbench.models.selection import SUPERVISED, select_genes


class Lesson(NamedTuple):
    """The arguments of one model's `fit`, and the test samples in the same form."""

    X: np.ndarray
    y: np.ndarray
    fit_params: dict[str, Any]
    queries: np.ndarray


def column_means(known: np.ndarray) -> np.ndarray:
    """The mean of each column's known values; zero where there is none."""
    return np.nansum(known, axis=0, dtype=float) / np.maximum((~np.isnan(known)).sum(axis=0), 1)


def imputed(matrix: np.ndarray, fill: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(matrix), fill.astype(matrix.dtype), matrix)


@dataclass(eq=False)
class Fold:
    """Rows of a Dataset. `train` may hold samples with no response to this drug, for the multi-drug models."""

    data: Dataset
    train: np.ndarray
    test: np.ndarray
    seed: int
    inner_count: int = 5
    selects_on: "Fold | None" = None
    """The fold whose training set chooses the genes, if not this one."""
    keeps_matrices: bool = True
    _genes: dict[Selection, np.ndarray] = field(default_factory=dict, init=False)
    _matrices: dict[Any, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @cached_property
    def measured(self) -> np.ndarray:
        return self.train[self.data.labels[self.train] != MISSING]

    @cached_property
    def labelled(self) -> np.ndarray:
        return self.train[has_class(self.data.labels[self.train])]

    @cached_property
    def inner(self) -> list["Fold"]:
        """The training set, split again. An inner fold that would have to learn from one class is left out."""
        data, train = self.data, self.train
        numbers = splits.stratified_folds(
            data.labels[train], data.groups[train], self.inner_count, generator(self.seed, "inner")
        )
        folds = []
        for number in range(1, self.inner_count + 1):
            test = train[numbers == number]
            rest = splits.without(train, test, data.groups)
            if len(test) and (smaller_class(data.labels[rest]) or not data.has_classes):
                # Five more copies of a whole transcriptome would cost more than building them again.
                seed = derive_seed(self.seed, number)
                folds.append(Fold(data, rest, test, seed, selects_on=self.selects_on, keeps_matrices=False))
        if not folds:
            raise ValueError("the training set has too few samples of one class for inner folds")
        return folds

    def genes(self, selection: Selection) -> np.ndarray:
        """The columns that the training set chooses, once for all models and grid points."""
        if self.selects_on:
            return self.selects_on.genes(selection)
        if selection not in self._genes:
            self._genes[selection] = self._select(selection)
        return self._genes[selection]

    def _select(self, selection: Selection) -> np.ndarray:
        data, X = self.data, self.data.profiles.expression
        pool = np.arange(X.shape[1])
        if selection.within:
            pool = pool[data.profiles.gene_lists[selection.within]]
            X = frozen(X.take(pool, axis=1))
        if selection.method == "all":
            return pool
        if data.profiles.has_gaps:
            X = frozen(imputed(X, column_means(X[self.measured])))
        rows, y = self.measured, None
        if selection.method in SUPERVISED and data.has_classes:
            rows, y = self.labelled, data.labels[self.labelled].astype(np.int64)
        elif selection.method in SUPERVISED:
            y = (data.potency[rows] > np.median(data.potency[rows])).astype(np.int64)
        return pool[select_genes(selection.method, X, rows, y, selection.size, derive_seed(self.seed, "genes"))]

    def lesson(self, recipe: Recipe) -> Lesson:
        rows, y, fit_params = self._targets(recipe)
        definition = recipe.definition
        if definition.reads_tissue:
            tissues = self.data.profiles.tissues[:, None].astype(float)
            return Lesson(tissues[rows], y, fit_params, tissues[self.test])
        with_views = definition.takes_views and bool(self.data.profiles.views)
        key = (recipe.selection, rows.tobytes(), definition.standardize, with_views)
        matrices = self._matrices.get(key) or self._prepare(recipe, rows, with_views)
        if self.keeps_matrices:
            self._matrices[key] = matrices
        return Lesson(matrices[0], y, fit_params, matrices[1])

    def _targets(self, recipe: Recipe) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
        """The rows that this kind of model learns from, and what it learns."""
        data, learns = self.data, recipe.definition.learns
        if learns is Learns.LABELS or (learns is Learns.EVERYTHING and data.cutoffs is None):
            rows = self.labelled
            if recipe.equalize:
                rows = splits.equalized(rows, data.labels, generator(self.seed, "equalize"))
            groups = {"groups": data.groups[rows]} if learns is Learns.EVERYTHING else {}
            return rows, data.labels[rows].astype(np.int64), groups
        if learns is Learns.RESPONSE:
            potency = data.potency[self.measured]
            native = data.measure.native(potency) if recipe.definition.native_response and data.measure else potency
            return self.measured, native, {}
        responses = related_responses(data, self.train, recipe.related_drugs, all_measures=learns is Learns.EVERYTHING)
        known = ~np.isnan(responses).all(axis=1)
        rows, responses = self.train[known], responses[known]
        if learns is Learns.SCREEN:
            return rows, responses, {}
        labels = data.labels[rows].astype(np.int64)
        return rows, np.where(has_class(labels), labels, -1), {"responses": responses, "groups": data.groups[rows]}

    def _prepare(self, recipe: Recipe, rows: np.ndarray, with_views: bool) -> tuple[np.ndarray, np.ndarray]:
        """Select, impute and scale, by the training rows alone."""
        profiles, genes = self.data.profiles, self.genes(recipe.selection)
        both = np.concatenate([rows, self.test])
        X = profiles.expression.take(genes, axis=1)[both].astype(float)
        if profiles.has_gaps:
            X = imputed(X, column_means(X[: len(rows)]))
        if recipe.definition.standardize:
            X -= X[: len(rows)].mean(axis=0)
            spread = np.sqrt(np.einsum("ij,ij->j", X[: len(rows)], X[: len(rows)]) / len(rows))
            X /= np.where(spread > 1e-9, spread, 1)
        if with_views:
            X = np.hstack([X, *(imputed(view[both], _typical(view[rows])) for view in profiles.views)])
        return frozen(X[: len(rows)]), frozen(X[len(rows) :])


def _typical(view: np.ndarray) -> np.ndarray:
    """Each feature's mean; rounded in a table of zeros and ones, which has to stay one."""
    binary = np.isin(view[~np.isnan(view)], (0, 1)).all()
    return column_means(view).round() if binary else column_means(view)
