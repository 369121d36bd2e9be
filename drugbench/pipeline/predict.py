"""`drugbench predict`."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from drugbench.data.load import load_expression, load_view
from drugbench.data.settings import Locations, Scale
from drugbench.errors import InputError, suggestion
from drugbench.evaluation import training, transfer
from drugbench.experiment.alignment import aligned_cohort, check_size
from drugbench.experiment.saved import SavedModel
from drugbench.labels.classes import CLASS_NAMES
from drugbench.models.harmonize import METHODS, NEEDS_COHORT
from drugbench.models.sharing import sharing

log = logging.getLogger(__name__)


def predict(
    model: str | os.PathLike[str],
    expression: str | os.PathLike[str],
    *,
    harmonize: str | None = None,
    scale: Scale = "auto",
    probes: str | None = None,
    gene_ids: str | None = None,
    views: Mapping[str, str] | None = None,
    min_gene_coverage: float | None = None,
    trust_code: bool = False,
    offline: bool = False,
) -> pd.DataFrame:
    """Score the samples of an expression file with a saved model. `harmonize` overrides the saved method."""
    if harmonize and harmonize not in METHODS:
        raise InputError(f"`{harmonize}` is no way to harmonise.", suggestion(harmonize, METHODS))
    if scale not in get_args(Scale):
        raise InputError(f"`{scale}` is no scale.", suggestion(scale, get_args(Scale)))
    locations, name = Locations(offline=offline), Path(expression).name
    with threadpool_limits(1):
        saved = SavedModel.load(Path(model), trust_code=trust_code)
        layout, recipe = saved.layout, saved.recipe
        if harmonize and harmonize != layout.harmonizer.method:
            layout = layout._replace(harmonizer=transfer.Harmonizer(method=harmonize))
        layout = layout._replace(min_coverage=min_gene_coverage or layout.min_coverage)
        method = layout.harmonizer.method

        samples, guesses = load_expression(
            os.fspath(expression), locations, genes=layout.genes, scale=scale, probes=probes
        )
        check_size(name, len(samples), method, [saved.name] * recipe.sees_cohort)
        tables = {
            view: load_view(file, locations, layout.views[view])
            for view, file in (views or {}).items()
            if view in layout.views
        }
        cohort, coverage = aligned_cohort(name, samples, tables, layout, locations, gene_ids)
        for note in (*guesses, coverage):
            log.info("%s", note)
        try:
            with sharing():
                trained = training.train(
                    transfer.towards(saved.data, cohort, layout.harmonizer, saved.seed), recipe, {}
                )
        except ValueError as error:
            raise InputError(f"{saved.name} cannot score {name}: {error}.", "Check its genes and its scale.") from None

    table = pd.DataFrame(
        {
            "sample": samples.index,
            "drug": saved.drug,
            "model": saved.name,
            "score": trained.scores,
            "predicted": np.take(CLASS_NAMES, trained.calls),
            "unit": saved.unit,
            "direction": "higher is more sensitive",
        }
    )
    if (measure := saved.data.measure) and not recipe.classifies:
        table[f"predicted_{measure.name}"] = measure.reported(trained.scores)
        table[f"{measure.name}_unit"] = f"{measure.unit}; {measure.direction}"
    depends = method in NEEDS_COHORT or recipe.sees_cohort
    if depends:
        log.warning("With %s and %s, each score depends on the other samples in %s.", saved.name, method, name)
    return table.assign(harmonized=method, depends_on_cohort=depends)
