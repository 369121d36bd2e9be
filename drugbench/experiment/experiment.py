"""A config with everything that it names read and checked. Whatever can be refused is refused here, before any fit."""

import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from drugbench.data.drugs import find_drug
from drugbench.data.study import Study
from drugbench.errors import InputError, examples, suggestion
from drugbench.evaluation.recipe import Recipe
from drugbench.evaluation.seeds import derive_seed, generator
from drugbench.experiment import outside
from drugbench.experiment.alignment import Layout
from drugbench.experiment.config import Config, ModelEntry
from drugbench.experiment.datasets import Datasets
from drugbench.experiment.recipes import build_recipe
from drugbench.experiment.trials import LoadedTrial, load_trial, read_harmonizer
from drugbench.experiment.user_code import UserCode
from drugbench.experiment.workload import Workload
from drugbench.labels.labelling import DrugLabels, Labeller
from drugbench.models import controls
from drugbench.models.definition import Learns

log = logging.getLogger(__name__)


class Experiment:
    """The models, the drugs' datasets and, on request, the test cohorts of one config."""

    def __init__(self, config: Config, labeller: Labeller, drugs: list[DrugLabels]) -> None:
        if not config.models:
            way_out = "Add some, such as `models: [blend, nbc_ridge, svm_linear]`; `drugbench models` lists them."
            raise InputError("the config has no `models`.", way_out)
        self.labeller, self.drugs = labeller, drugs
        self.study: Study = labeller.study
        self.base: Path = labeller.locations.base
        self.entries = {entry.name: entry for entry in config.models}
        has_tissues = "tissue" in self.study.annotations and self.study.annotations["tissue"].nunique() > 1
        listed = {name for entry in config.models for name in (entry.name, entry.model)}
        self.added = [name for name in controls.NAMES if config.controls and has_tissues and name not in listed]
        """The controls that join cross-validation unasked."""
        self.entries |= {name: ModelEntry.model_validate(name) for name in self.added}

        self.code = {name: UserCode(self.base) for name, entry in self.entries.items() if entry.model}
        recipes = {
            name: self._named(build_recipe(self.entries[name], config.features, config.equalize_classes, code))
            for name, code in self.code.items()
        }
        self.datasets = Datasets(config, labeller, {r.selection.within for r in recipes.values() if r.selection.within})
        for name, recipe in recipes.items():
            self._check(name, recipe, has_tissues)
        self.workload = Workload(
            config=config,
            datasets={one.drug: self.datasets.of(one) for one in drugs},
            recipes=recipes,
            sample_codes=np.array([derive_seed(str(sample)) for sample in self.study.samples]),
            tissues=self.datasets.tissues,
        )
        self.trials: dict[str, LoadedTrial] = {}

    @property
    def config(self) -> Config:
        return self.workload.config

    def _named(self, recipe: Recipe) -> Recipe:
        """Related drugs, as the screen spells them."""
        if isinstance(recipe.related_drugs, int):
            return recipe
        return replace(
            recipe, related_drugs=tuple(self._column(name, "related_drugs") for name in recipe.related_drugs)
        )

    def _column(self, drug: str, key: str) -> str:
        if (column := find_drug(drug, self.study)) is None:
            known = self.study.responses.columns
            raise InputError(f"`{key}` lists {drug}, which is not in the response table.", suggestion(drug, known))
        return column

    def _check(self, name: str, recipe: Recipe, has_tissues: bool) -> None:
        definition = recipe.definition
        if definition.learns in (Learns.RESPONSE, Learns.SCREEN) and self.labeller.settings.rule == "outcome":
            raise InputError(
                f"{name} is a regressor, and needs a continuous response, but the outcomes are yes or no.",
                "Take it out of `models`, or use a classifier such as `logistic` or `blend`.",
            )
        if definition.name == "tissue_only" and not has_tissues:
            way_out = "Give `data.ids`, or `data.annotations` with a `tissue` column."
            raise InputError(f"{name} needs samples of at least two tissues.", way_out)
        within, method = recipe.selection.within, recipe.selection.method
        pool = int(self.datasets.profiles.gene_lists[within].sum()) if within else len(self.study.genes)
        genes = pool if method == "all" else min(pool, recipe.selection.size)
        if genes > (most := getattr(definition.estimator, "max_genes", genes)):
            raise InputError(
                f"{name} would get {genes:,} genes, and takes at most {most:,}.", "Select fewer in `features`."
            )
        if method == "chi2_sums" and not definition.reads_tissue and self._has_negatives:
            raise InputError(
                f"{name} selects genes by `chi2_sums`, which adds values up, but the expression has negative ones.",
                "Use `select: chi2`, the binned form.",
            )

    @cached_property
    def _has_negatives(self) -> bool:
        return bool((self.study.expression < 0).any())

    def prepare_crossval(self) -> None:
        """Settle the folds and the number of repeats, and read other tools' predictions."""
        workload, cv = self.workload, self.config.cv
        usable = {drug: data for drug, data in workload.datasets.items() if data.has_classes}
        repeats = cv.repeats or 10
        if not isinstance(cv.folds, int):
            # The same folds again would narrow the intervals without adding anything.
            repeats = 1
            if (cv.repeats or 1) > 1:
                log.warning("`folds: %s` splits in only one way, so it is not repeated.", cv.folds)
        if cv.splits:
            workload.given_folds = outside.read_folds(self.base / cv.splits, self.study.samples, usable)
            repeats = cv.repeats or max(repeat for _, repeat in workload.given_folds)
            if lacking := [(d, r) for d in usable for r in range(1, repeats + 1) if (d, r) not in workload.given_folds]:
                drug, repeat = lacking[0]
                raise InputError(f"{cv.splits} has no repeat {repeat} of {drug}.", "Add it, or lower `cv.repeats`.")
        workload.config = self.config.model_copy(update={"cv": cv.model_copy(update={"repeats": repeats})})

        if (cv.folds == "tissue" or self.config.studies.by_tissue) and len(workload.tissues) < 2:
            way_out = "Give `data.ids`, or `data.annotations` with a `tissue` column."
            raise InputError("`folds: tissue` and `studies.by_tissue` need samples of at least two tissues.", way_out)
        if cv.folds == "tissue" and self.config.studies.by_tissue:
            raise InputError(
                "within one tissue there is none to leave out.", "Give `studies.by_tissue` its own config."
            )
        cohort_models = [name for name, recipe in workload.recipes.items() if recipe.sees_cohort]
        if cv.folds == "loo" and cohort_models:
            raise InputError(
                f"{examples(cohort_models)} takes the test fold as its cohort, and `folds: loo` leaves it one sample.",
                "Use a number of folds.",
            )
        for drug, data in usable.items():
            groups = len(np.unique(data.groups[data.measured]))
            if not cv.splits and groups < (cv.folds if isinstance(cv.folds, int) else 3):
                raise InputError(
                    f"the samples of {drug} form {groups} groups, too few for `folds: {cv.folds}`.",
                    "Use fewer folds, or another `cv.group_by`.",
                )
        workload.outside = {
            name: outside.read_predictions(entry, self.base / entry.predictions, self.study.samples, workload)
            for name, entry in self.entries.items()
            if entry.predictions
        }

    @cached_property
    def layout(self) -> Layout:
        takes_views = any(recipe.definition.takes_views for recipe in self.workload.recipes.values())
        views = {name: view.columns for name, view in self.study.views.items() if takes_views}
        return Layout(self.study.genes, views, read_harmonizer(self.datasets), self.config.min_gene_coverage)

    def prepare_fit(self) -> None:
        workload = self.workload
        if not any(entry.model for entry in self.config.models):
            raise InputError("imported predictions cannot be fitted.", "List a model, or use `drugbench crossval`.")
        cohort_models = [name for name, recipe in workload.recipes.items() if recipe.sees_cohort]
        self.trials = {
            cohort.name: load_trial(cohort, self.datasets, self.drugs, self.layout, cohort_models)
            for cohort in self.config.test
        }
        workload.harmonizer = self.layout.harmonizer
        workload.trials = {name: loaded.trial for name, loaded in self.trials.items()}
        for name, trial in workload.trials.items():
            for source, mask in self.datasets.profiles.gene_lists.items():
                if mask[trial.cohort.genes].sum() < 2:
                    raise InputError(f"{name} has fewer than two of the genes in {source}.", "Choose another list.")

    def other_drugs(self, drug: DrugLabels) -> list[str]:
        """The drugs whose models stand beside this one's in the audit. Their datasets join the workload."""
        wanted, columns = self.config.audit.other_drugs, list(self.study.responses.columns)
        if wanted and len(columns) < 2:
            raise InputError("`audit.other_drugs` needs a screen of several drugs.", "Remove it, or train on a screen.")
        if isinstance(wanted, list):
            columns = [self._column(name, "audit.other_drugs") for name in wanted]
        others = [column for column in columns if wanted and column != drug.column]
        if not isinstance(wanted, bool | list):
            others = sorted(generator(self.config.seed, "other drugs").permutation(others)[:wanted].tolist())
        for column in others:
            if column not in self.workload.datasets:
                self.workload.datasets[column] = self.datasets.of(self.labeller.label(column, column))
        return others

    def points(self, model: str) -> list[dict[str, Any]]:
        """A model's grid points as the config writes them, in the order of its recipe's."""
        grid = self.workload.recipes[model].definition.grid if model in self.workload.recipes else {}
        return list(
            ParameterGrid({key: list(values) for key, values in grid.items()} | (self.entries[model].grid or {}))
        )

    def describe(self, model: str) -> Mapping[str, Any]:
        """What tables and reports need to know about a model."""
        entry, recipe, measure = self.entries[model], self.workload.recipes.get(model), self.study.measure
        regresses = not recipe.classifies if recipe else bool(entry.measure)
        unit = f"predicted {measure.name} as {measure.potency_unit}" if measure else "predicted outcome"
        selects = recipe and not recipe.definition.reads_tissue
        return {
            "model": entry.model or "imported",
            "summary": recipe.definition.summary
            if recipe
            else f"Predictions from {Path(entry.predictions or '').name}",
            "paper": recipe.definition.paper if recipe else "user",
            "regresses": regresses,
            "sees_cohort": bool(recipe and recipe.sees_cohort),
            "unit": unit if regresses else "classifier score",
            "features": dict(zip(("method", "count", "within"), recipe.selection, strict=True))
            if recipe and selects
            else None,
            "points": [json.dumps(point) for point in self.points(model)],
        }
