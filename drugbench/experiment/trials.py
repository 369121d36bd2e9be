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
from drugbench.evaluation import splits
from drugbench.evaluation.transfer import Harmonizer
from drugbench.experiment.alignment import Layout, aligned_cohort, check_size
from drugbench.experiment.config import CohortSettings
from drugbench.experiment.datasets import Datasets, annotation
from drugbench.experiment.workload import Trial
from drugbench.labels.classes import RESISTANT, SENSITIVE, class_sizes, smaller_class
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


def _identities(study: Study) -> list[frozenset[str]]:
    patients = annotation(study.annotations, "patient").fillna("")
    return [names | identity([patient]) for names, patient in zip(study.identities, patients, strict=True)]


def _barred(datasets: Datasets, cohort: Study) -> np.ndarray:
    """The training rows that share a name or a donor with a sample whose response the cohort knows."""
    tested = cohort.responses.loc[cohort.samples].notna().any(axis=1)
    theirs = frozenset().union(*compress(_identities(cohort), tested))
    shared = np.flatnonzero([not theirs.isdisjoint(names) for names in _identities(datasets.study)])
    everyone = np.arange(len(datasets.groups))
    return np.setdiff1d(everyone, splits.without(everyone, shared, datasets.groups))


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

    labeller = Labeller(study, settings.labels or (config.labels if study.measure else None), locations)
    columns = _columns(settings, study, datasets.study, drugs)
    truths = {drug: labeller.label(drug, column) for drug, column in columns.items()}
    notes = [coverage]
    for drug, truth in truths.items():
        sizes = class_sizes(truth.labels[labeller.rows])
        if not smaller_class(truth.labels[labeller.rows]):
            counts = f"{sizes[SENSITIVE]} sensitive and {sizes[RESISTANT]} resistant samples"
            notes.append(f"{settings.name} has {counts} for {drug}, which gives no AUC. Check its `labels`.")
    barred = _barred(datasets, study)
    if len(barred):
        fate = "are left out of training" if settings.shared_samples == "remove" else "STAY in training, as asked"
        notes.append(
            f"{len(barred)} of {len(datasets.groups)} training samples are also in {settings.name}, and {fate}."
        )
    return LoadedTrial(
        Trial(cohort, barred if settings.shared_samples == "remove" else barred[:0]), study, truths, notes
    )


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
