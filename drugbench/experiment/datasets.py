"""From a Study and its labels to the arrays that evaluation works on."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from drugbench.data.genes import align_genes, load_gene_list
from drugbench.data.measures import MEASURES
from drugbench.data.tables import find_column
from drugbench.errors import InputError, examples, suggestion
from drugbench.evaluation.dataset import Dataset, Profiles, Screen
from drugbench.experiment.config import Config
from drugbench.labels.labelling import DrugLabels, Labeller


def annotation(annotations: pd.DataFrame, name: str) -> pd.Series:
    return annotations[name] if name in annotations else pd.Series(np.nan, annotations.index, dtype=object)


def group_codes(annotations: pd.DataFrame, group_by: str) -> np.ndarray:
    """A code for each sample's group, in order of appearance. A sample without a group is one by itself."""
    column = {"auto": "patient", "none": ""}.get(group_by)
    if column is None and (column := find_column(annotations, group_by)) is None:
        way_out = suggestion(group_by, annotations.columns) if annotations.shape[1] else "Add `data.annotations`."
        raise InputError(f"cv.group_by is `{group_by}`, but the samples have no such annotation.", way_out)
    codes = pd.factorize(annotation(annotations, column))[0]
    return pd.factorize(np.where(codes < 0, len(codes) + np.arange(len(codes)), codes))[0]


class Datasets:
    """Makes each drug's Dataset. All of them share one copy of the expression."""

    def __init__(self, config: Config, labeller: Labeller, gene_lists: Iterable[str]) -> None:
        self.config, self.labeller, self.study = config, labeller, labeller.study
        codes, names = pd.factorize(annotation(self.study.annotations, "tissue"), sort=True)
        self.tissues = list(names)
        self.groups = group_codes(self.study.annotations, config.cv.group_by)
        self.profiles = Profiles(
            expression=self.study.expression,
            tissues=codes,
            views=tuple(view.to_numpy(float) for view in self.study.views.values()),
            gene_lists={source: self._gene_mask(source) for source in sorted(gene_lists)},
        )

    def _gene_mask(self, source: str) -> np.ndarray:
        genes, locations = self.study.genes, self.labeller.locations
        listed = load_gene_list(source, locations)
        found, _ = align_genes(genes, listed, locations, self.config.data.gene_ids)
        if len(found) < 2:
            raise InputError(
                f"only {len(found)} of the {len(listed)} genes in {source} are in the expression data.",
                f"The list has names such as {examples(listed, 3)}; the data has {examples(genes, 3)}.",
                "Give a list with the same kind of id, or a table that translates them as `data.gene_ids`.",
            )
        return np.isin(np.arange(len(genes)), found)

    @cached_property
    def screen(self) -> Screen | None:
        study = self.study
        if study.measure is None:
            return None
        tables = {study.measure.name: study.responses, **study.other_measures}
        blocks = [MEASURES[name].potency(table.to_numpy(float)[self.labeller.rows]) for name, table in tables.items()]
        return Screen(
            potency=np.hstack(blocks),
            drugs=tuple(drug for table in tables.values() for drug in table.columns),
            measures=tuple(name for name, table in tables.items() for _ in table.columns),
        )

    def of(self, drug: DrugLabels) -> Dataset:
        return Dataset(
            drug=drug.column,
            profiles=self.profiles,
            groups=self.groups,
            labels=drug.labels[self.labeller.rows],
            potency=drug.potency[self.labeller.rows],
            cutoffs=drug.cutoffs,
            measure=self.study.measure,
            screen=self.screen,
            has_classes=not drug.skipped,
        )
