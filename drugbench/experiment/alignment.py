"""Lay new samples out on the training data's genes, for `fit` and `predict` alike."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from drugbench.data.genes import align_genes
from drugbench.data.settings import Locations
from drugbench.errors import InputError, examples
from drugbench.evaluation.dataset import Profiles
from drugbench.evaluation.transfer import Cohort, Harmonizer
from drugbench.models.harmonize import check_cohort_size


class Layout(NamedTuple):
    """The columns that a model was trained on, and how a cohort is brought onto them."""

    genes: pd.Index
    views: Mapping[str, pd.Index]
    harmonizer: Harmonizer
    min_coverage: float


def check_size(name: str, size: int, method: str, sees_cohort: list[str]) -> None:
    check_cohort_size(method, size, name)
    if sees_cohort and size < 2:
        raise InputError(
            f"{name} has one sample, and {examples(sees_cohort)} links each sample to its nearest in the cohort.",
            "Give at least two, or use a model such as `geeleher` or `ridge`.",
        )


def aligned_cohort(
    name: str,
    expression: pd.DataFrame,
    views: Mapping[str, pd.DataFrame],
    layout: Layout,
    locations: Locations,
    gene_ids: str | None,
) -> tuple[Cohort, str]:
    """The cohort on the genes that it shares with the training data, and a sentence on their coverage."""
    ours, theirs = align_genes(layout.genes, expression.columns, locations, gene_ids)
    usable = ~np.isnan(expression.to_numpy()).all(axis=0)[theirs]
    for matrix in layout.harmonizer.sets.values():
        usable &= ~np.isnan(matrix).all(axis=0)[ours]
    ours, theirs = ours[usable], theirs[usable]
    coverage = (
        f"{name} has {len(ours):,} of the {len(layout.genes):,} training genes ({len(ours) / len(layout.genes):.0%})"
    )
    if len(ours) < max(2, layout.min_coverage * len(layout.genes)):
        raise InputError(
            f"{coverage}, and at least {layout.min_coverage:.0%} are needed.",
            f"It has names such as {examples(expression.columns, 3)}; training has {examples(layout.genes, 3)}.",
            "Map probes to genes (`probes`), translate ids (`gene_ids`), or for a panel lower `min_gene_coverage`.",
        )
    values = expression.to_numpy().take(theirs, axis=1)
    if len(sparse := expression.index[(~np.isnan(values)).mean(axis=1) < layout.min_coverage]):
        raise InputError(
            f"in {name}, {examples(sparse)} have values for under {layout.min_coverage:.0%} of the shared genes.",
            "Their scores would be made up of imputed values. Remove them from the file.",
        )
    if absent := [view for view in layout.views if view not in views]:
        raise InputError(
            f"{name} lacks the feature table {examples(absent)}, which the model learns from.",
            "Give it under the cohort's `data.views`, or to `predict` as --view NAME=FILE.",
        )
    profiles = Profiles(
        expression=values,
        tissues=np.full(len(expression), -1),
        views=tuple(
            views[view].reindex(index=expression.index, columns=columns).to_numpy(float)
            for view, columns in layout.views.items()
        ),
    )
    return Cohort(profiles=profiles, genes=ours), f"{coverage}."
