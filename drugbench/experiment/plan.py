"""From an experiment to its tasks."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from drugbench.errors import InputError, examples
from drugbench.evaluation.seeds import digest
from drugbench.evaluation.splits import group_labels, supports_nesting
from drugbench.experiment.experiment import Experiment
from drugbench.experiment.keys import Keys
from drugbench.experiment.publications import publications
from drugbench.experiment.tasks import Kind, Split, Task
from drugbench.labels.classes import MISSING, smaller_class
from drugbench.labels.labelling import skipped_everything
from drugbench.models.harmonize import NEEDS_COHORT

log = logging.getLogger(__name__)

MOST_TASKS = 5_000_000
LEAST_TRAINING_LINES = 12


@dataclass
class Plan:
    stage: str
    context: dict[str, Any]
    """The names and settings that turn its results into tables."""
    tasks: list[Task] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def digest(self) -> str:
        return digest(self.context, "".join(task.key + task.model for task in self.tasks))

    def note(self, text: str) -> None:
        log.warning("%s", text)
        self.notes.append(text)


def _check_size(count: int) -> None:
    if count > MOST_TASKS:
        way_out = "Lower `cv.repeats` or `audit.permutations`, or split the drugs over several configs."
        raise InputError(f"the experiment has about {count:,} tasks, and the limit is {MOST_TASKS:,}.", way_out)


def _large_tissues(experiment: Experiment, drug: str) -> list[str]:
    data, cv = experiment.workload.datasets[drug], experiment.config.cv
    folds = cv.folds if isinstance(cv.folds, int) else 5
    return [
        tissue
        for code, tissue in enumerate(experiment.workload.tissues)
        if supports_nesting(group_labels(data, np.flatnonzero(data.profiles.tissues == code)), folds, cv.inner_folds)
    ]


def _passes(experiment: Experiment, drug: str) -> list[tuple[Kind, str, Sequence[str]]]:
    """Each cross-validation of one drug: its kind, its part and its models."""
    config, recipes = experiment.config, experiment.workload.recipes
    real = [name for name, recipe in recipes.items() if not recipe.definition.reads_tissue]
    passes: list[tuple[Kind, str, Sequence[str]]] = [(Kind.CV, "", list(experiment.entries))]
    if config.studies.sweep:
        passes.append((Kind.SWEEP, "", [name for name in real if len(recipes[name].points) > 1]))
    if config.studies.by_tissue:
        passes += [(Kind.WITHIN_TISSUE, tissue, real) for tissue in _large_tissues(experiment, drug)]
    if config.audit.selection_leak:
        passes += [(Kind.LEAKY, "", real), (Kind.LEAKY_SHUFFLED, "", real)]
    return passes + [(Kind.PERMUTATION, str(number + 1), real) for number in range(config.audit.permutations)]


def _splittable_drugs(experiment: Experiment, plan: Plan) -> list[str]:
    workload = experiment.workload
    labelled = [one.drug for one in experiment.drugs if not one.skipped]
    # Folds that are dealt here hold the same shares in every repeat; a user's may not.
    repeats = range(1, (experiment.config.cv.repeats or 1) + 1) if workload.given_folds else [1]
    drugs = [d for d in labelled if all(workload.partition(Split(Kind.CV, d, "", r)).can_teach() for r in repeats)]
    reason = "a training set would have fewer than two samples or patients of one class"
    if not drugs:
        way_out = "Split in another way (`cv.folds`, `cv.group_by`), or use labels with larger classes."
        raise InputError(f"no drug can be cross-validated: for {examples(labelled)}, {reason}.", way_out)
    for drug in (drug for drug in labelled if drug not in drugs):
        plan.note(f"Skipped {drug}: {reason}.")
    return drugs


def plan_crossval(experiment: Experiment, keys: Keys) -> Plan:
    """The tasks in order of repeat, so that an unfinished run has seen every drug about equally often."""
    workload, config, study = experiment.workload, experiment.config, experiment.study
    context: dict[str, Any] = {
        "samples": list(study.samples),
        "genes": list(study.genes),
        "models": {name: experiment.describe(name) for name in experiment.entries},
        "folds": config.cv.folds,
        "balance_factors": config.balance_factors,
        "fold_tissues": {},
    }
    plan, repeats = Plan("crossval", context), config.cv.repeats or 1
    drugs = _splittable_drugs(experiment, plan)
    passes = {drug: _passes(experiment, drug) for drug in drugs}
    folds = max(workload.partition(Split(Kind.CV, drug)).count for drug in drugs)
    _check_size(repeats * folds * sum(len(models) for own in passes.values() for _, _, models in own))
    for repeat in range(1, repeats + 1):
        for drug in drugs:
            for kind, part, models in passes[drug]:
                for fold in range(1, workload.partition(Split(kind, drug, part, repeat)).count + 1):
                    plan.tasks += keys.tasks(Split(kind, drug, part, repeat, fold), models)

    networks = [name for name in workload.recipes if workload.extras(name).success_rates]
    for drug in drugs:
        plan.tasks += keys.tasks(Split(Kind.NETWORK, drug), networks)
        if config.cv.folds == "tissue":
            data = workload.datasets[drug]
            codes = np.unique(data.profiles.tissues[data.labels != MISSING])
            context["fold_tissues"][drug] = [workload.tissues[code] if code >= 0 else "unknown" for code in codes]
    if config.studies.publications not in (None, "pubmed"):
        context["publications"] = publications(experiment.base / config.studies.publications, drugs, study.genes)
    kinds = {task.split.kind for task in plan.tasks}
    explained = any(workload.extras(name).importance for name in workload.recipes)
    for key, asked, given, reason in (
        ("studies.sweep", config.studies.sweep, Kind.SWEEP in kinds, "no model has a grid"),
        ("studies.by_tissue", config.studies.by_tissue, Kind.WITHIN_TISSUE in kinds, "no tissue is large enough"),
        ("studies.genes", config.studies.genes, networks, "no model is NBC"),
        ("feature_importance", config.feature_importance, explained,
         "no model is a FloWPS learner with a formula for it"),
    ):  # fmt: skip
        if asked and not given:
            plan.note(f"`{key}` gives nothing, since {reason}.")
    return plan


def _trainable(experiment: Experiment, split: Split) -> tuple[list[str], str]:
    """The models that the split's training set can teach, and why the others are missing."""
    workload = experiment.workload
    data, rows = workload.datasets[split.drug], workload.training_rows(split)
    models = [name for name in workload.recipes if name not in experiment.added]
    if data.has_classes and smaller_class(data.labels[rows]) > 1:
        return models, ""
    if len(rows) < LEAST_TRAINING_LINES:
        return [], f"only {len(rows)} samples are left to train on"
    regressors = [name for name in models if not workload.recipes[name].classifies]
    return regressors, "" if regressors == models else "one class is too small for the classifiers"


def plan_fit(experiment: Experiment, keys: Keys) -> Plan:
    config = experiment.config
    fractions = list(dict.fromkeys(config.train_fractions))
    cohorts = {name: loaded.context() for name, loaded in experiment.trials.items()}
    own = [Split(Kind.FINAL, one.drug) for one in experiment.drugs]
    audited: list[Split] = []
    for name, cohort in cohorts.items():
        for one in (one for one in experiment.drugs if one.drug in cohort["drugs"]):
            own += [Split(Kind.TEST, one.drug, name, fraction=fraction) for fraction in fractions]
            others = cohort["drugs"][one.drug]["others"] = experiment.other_drugs(one)
            audited += [Split(Kind.TEST, other, name, fraction=max(fractions)) for other in others]
    described = {
        name: experiment.describe(name) for name in experiment.workload.recipes if name not in experiment.added
    }
    saving = (
        list(experiment.study.genes),
        config.harmonize,
        config.min_gene_coverage,
        *experiment.layout.harmonizer.sets.values(),
    )
    context = {
        "models": described,
        "cohorts": cohorts,
        "largest_fraction": max(fractions),
        "joint": config.harmonize in NEEDS_COHORT,
        "saving": digest(*saving),
    }
    plan = Plan("fit", context)

    reasons = []
    for split in dict.fromkeys(own + audited):
        models, reason = _trainable(experiment, split)
        plan.tasks += keys.tasks(split, models)
        if reason and split in own:
            reasons.append(f"{split.drug}{f' for {split.part}' if split.part else ''}: {reason}.")
    kinds = {task.split.kind for task in plan.tasks}
    if not kinds and all(one.skipped for one in experiment.drugs):
        raise skipped_everything(experiment.drugs)
    if not kinds or (cohorts and Kind.TEST not in kinds):
        way_out = "Train on more samples, or on ones that the cohort does not have too."
        raise InputError("no model can be trained.", *list(dict.fromkeys(reasons))[:10], way_out)
    for reason in dict.fromkeys(reasons):
        plan.note(f"Not every model is fitted. {reason}")
    return plan
