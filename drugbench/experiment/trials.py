"""Test cohorts: read, labelled, matched to the training drugs, and cleared of samples that training has too."""

import logging
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from drugbench.data.drugs import find_drug
from drugbench.data.genes import align_genes
from drugbench.data.load import load_expression, load_study
from drugbench.data.samples import identity
from drugbench.data.study import UNNAMED, Study
from drugbench.errors import InputError, examples, suggestion
from drugbench.evaluation.transfer import Harmonizer
from drugbench.experiment.alignment import Layout, aligned_cohort, check_size
from drugbench.experiment.config import CohortSettings
from drugbench.experiment.datasets import Datasets, annotation
from drugbench.experiment.workload import Trial
from drugbench.labels.classes import RESISTANT, SENSITIVE, class_sizes
from drugbench.labels.labelling import DrugLabels, Labeller

log = logging.getLogger(__name__)


def read_harmonizer(datasets: Datasets) -> Harmonizer:
    config, genes, locations = datasets.config, datasets.study.genes, datasets.labeller.locations
    sets = {}
    for role, source in config.shambhala.model_dump(exclude_none=True).items():
        frame, _ = load_expression(source, locations, genes=genes)
        ours, theirs = align_genes(genes, frame.columns, locations, config.data.gene_ids)
        sets[role] = np.full((len(frame), len(genes)), np.nan, dtype=np.float32)
        sets[role][:, ours] = frame.to_numpy()[:, theirs]
    return Harmonizer(method=config.harmonize, **sets)


@dataclass(frozen=True)
class LoadedTrial:
    trial: Trial
    study: Study
    truths: dict[str, DrugLabels]
    """Each training drug that the cohort can test -> the cohort's labels for it."""
    notes: list[str]

    def record(self) -> dict[str, Any]:
        """What the manifest says of the cohort."""
        return {
            "checksums": dict(self.study.checksums),
            "guesses": [*self.study.guesses, *self.notes],
            "labels": {drug: {"rule": truth.rule, "cutoffs": truth.cutoffs} for drug, truth in self.truths.items()},
        }

    def context(self) -> dict[str, Any]:
        """What the tables need to know of the cohort."""
        study = self.study
        rows = study.responses.index.get_indexer(study.samples)
        drugs = {
            drug: {
                "label": truth.labels[rows].tolist(),
                "potency": truth.potency[rows].tolist(),
                "value": study.responses[truth.column].iloc[rows].tolist(),
            }
            for drug, truth in self.truths.items()
        }
        patients = annotation(study.annotations, "patient").fillna(study.samples.to_series())
        return {"samples": list(study.samples), "patients": patients.tolist(), "drugs": drugs}


def _columns(settings: CohortSettings, cohort: Study, training: Study, drugs: list[DrugLabels]) -> dict[str, str]:
    """Each training drug -> the cohort's column for it, matched by synonym."""
    if settings.drug:
        column = find_drug(settings.drug, training)
        if not (chosen := [one for one in drugs if settings.drug == one.drug or column == one.column]):
            known = [one.drug for one in drugs]
            raise InputError(
                f"its `drug`, {settings.drug}, is not among those trained.", suggestion(settings.drug, known)
            )
        drugs = chosen
    if list(cohort.responses.columns) == [UNNAMED]:
        return {one.drug: UNNAMED for one in drugs}
    columns = {}
    for one in drugs:
        # A screen's own drug ids mean nothing in another screen.
        names = [one.drug, *(name for name in training.synonyms.get(one.column, ()) if not name.isdecimal())]
        if column := next(filter(None, (find_drug(name, cohort) for name in names)), None):
            columns[one.drug] = column
    if not columns:
        raise InputError(
            "it shares no drug with the training data.",
            f"It has {examples(cohort.responses.columns)}; training has {examples(one.drug for one in drugs)}.",
        )
    return columns


def _names(study: Study) -> list[tuple[str, ...]]:
    """Each sample's name and its patient's, where known."""
    patients = annotation(study.annotations, "patient")
    return [(sample, *[patient] * pd.notna(patient)) for sample, patient in zip(study.samples, patients, strict=True)]


def _shared(settings: CohortSettings, training: Study, cohort: Study) -> np.ndarray:
    """Which training samples, or their donors, have a response in the cohort too."""
    tested = cohort.responses.loc[cohort.samples].notna().any(axis=1)
    ours, theirs = _names(training), {name for names in compress(_names(cohort), tested) for name in names}
    known = identity(theirs).union(*compress(cohort.identities, tested))
    certain = np.array(
        [not known.isdisjoint(ids | identity(names)) for ids, names in zip(training.identities, ours, strict=True)]
    )
    alike = np.array([not theirs.isdisjoint(names) for names in ours])
    same_table = any(
        cohort.checksums.get(role, "") == training.checksums.get(role) for role in ("response", "annotations")
    )
    if (alike & ~certain).any() and not same_table and settings.shared_samples is None:
        serial = sorted(theirs & {name for names in compress(ours, alike & ~certain) for name in names})
        raise InputError(
            f"it has names that the training data has too, but that any study might use: {examples(serial, 3)}.",
            "If they are the same samples or patients, add `shared_samples: remove` to the cohort; if not, `keep`.",
        )
    return certain | alike


def _labeller(settings: CohortSettings, datasets: Datasets, cohort: Study) -> Labeller:
    """A second screen is labelled like the first, unless it has a rule of its own."""
    inherited = datasets.config.labels if cohort.measure else None
    if not settings.labels and inherited and inherited.threshold and cohort.measure != datasets.study.measure:
        raise InputError("its measure is not that of the experiment's `threshold`.", "Give it its own `labels`.")
    return Labeller(cohort, settings.labels or inherited, datasets.labeller.locations)


def _label_notes(name: str, labeller: Labeller, truths: dict[str, DrugLabels]) -> list[str]:
    notes = []
    if fallen_back := [drug for drug, truth in truths.items() if truth.rule != labeller.settings.rule]:
        notes.append(f"No Cmax is known for {', '.join(fallen_back)}, so their cutoffs in {name} are statistical.")
    for drug, truth in truths.items():
        sizes = class_sizes(truth.labels[labeller.rows])
        if not sizes[[SENSITIVE, RESISTANT]].all():
            counts = f"{sizes[SENSITIVE]} sensitive and {sizes[RESISTANT]} resistant samples"
            notes.append(f"{name} has {counts} for {drug}, which gives no AUC. Check its `labels`.")
    return notes


def _load(
    settings: CohortSettings, datasets: Datasets, drugs: list[DrugLabels], layout: Layout, sees_cohort: list[str]
) -> LoadedTrial:
    config, locations = datasets.config, datasets.labeller.locations
    study = load_study(settings.data, locations, cohort=True)
    check_size(settings.name, len(study.samples), config.harmonize, sees_cohort)
    gene_ids = settings.data.gene_ids or config.data.gene_ids
    expression = pd.DataFrame(study.expression, study.samples, study.genes, copy=False)
    cohort, coverage = aligned_cohort(settings.name, expression, study.views, layout, locations, gene_ids)
    tissues = pd.Index(datasets.tissues).get_indexer(annotation(study.annotations, "tissue"))
    cohort = replace(cohort, profiles=replace(cohort.profiles, tissues=tissues))

    labeller = _labeller(settings, datasets, study)
    columns = _columns(settings, study, datasets.study, drugs)
    truths = {drug: labeller.label(drug, column) for drug, column in columns.items()}
    notes = [coverage, *_label_notes(settings.name, labeller, truths)]
    shared = _shared(settings, datasets.study, study)
    barred = np.flatnonzero(np.isin(datasets.groups, datasets.groups[shared]))
    keep = settings.shared_samples == "keep"
    if len(barred):
        fate = "stay in training, as asked" if keep else "are left out of training"
        notes.append(f"{len(barred)} of {len(shared)} training samples match ones in {settings.name}, and {fate}.")
    return LoadedTrial(Trial(cohort, barred[:0] if keep else barred), study, truths, notes)


def load_trial(
    settings: CohortSettings, datasets: Datasets, drugs: list[DrugLabels], layout: Layout, sees_cohort: list[str]
) -> LoadedTrial:
    try:
        loaded = _load(settings, datasets, drugs, layout, sees_cohort)
    except InputError as error:
        raise InputError(f"test cohort {settings.name}: {error.args[0]}", *error.args[1:]) from None
    for note in loaded.notes:
        log.warning("%s", note)
    return loaded
