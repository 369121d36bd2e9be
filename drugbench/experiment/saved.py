"""The model file: a zip of JSON and arrays from which a model is trained again, without any search.

Nothing in it is a pickle, so it outlives changes to drugbench and scikit-learn, and opening it runs no code.
"""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from drugbench.data.measures import MEASURES
from drugbench.errors import InputError, examples
from drugbench.evaluation import training, transfer
from drugbench.evaluation.dataset import Dataset, Profiles, Screen
from drugbench.evaluation.recipe import Recipe
from drugbench.experiment.alignment import Layout
from drugbench.experiment.config import FeatureSettings, ModelEntry
from drugbench.experiment.experiment import Experiment
from drugbench.experiment.provenance import versions
from drugbench.experiment.recipes import build_recipe, names_code
from drugbench.experiment.tasks import Result, Split
from drugbench.experiment.user_code import UserCode
from drugbench.labels.classes import Cutoffs
from drugbench.models.definition import Learns

FORMAT = 1
MOST_BYTES = 8 * 2**30
TOLERANCE = 0.02
"""How far a check score may move, as a share of their range. Solvers stop a little differently on other processors."""


def save_model(path: Path, experiment: Experiment, split: Split, model: str, result: Result) -> None:
    workload, entry, layout = experiment.workload, experiment.entries[model], experiment.layout
    recipe = workload.recipes[model]
    data, (method, count, within) = workload.training_set(split, recipe.reads_screen), recipe.selection
    views = layout.views if recipe.definition.takes_views else {}
    screen = data.screen if recipe.reads_screen else None
    description = {
        "format": FORMAT,
        "made_with": versions(),
        "drug": split.drug,
        "column": data.drug,
        "recipe": {
            "model": entry.model,
            "name": model,
            "params": entry.params | experiment.points(model)[result.details["point"]],
            "grid": {},
            "features": {"select": method, "count": count or None, "within": within and "gene_list"},
            "related_drugs": recipe.related_drugs,
        },
        "equalize_classes": recipe.equalize,
        "seed": workload.fit_seed(split.drug),
        "measure": data.measure and data.measure.name,
        "unit": experiment.describe(model)["unit"],
        "cutoffs": data.cutoffs,
        "has_classes": data.has_classes,
        "harmonize": layout.harmonizer.method,
        "min_gene_coverage": layout.min_coverage,
        "genes": list(layout.genes),
        "views": {name: list(features) for name, features in views.items()},
        "screen": screen and {"drugs": screen.drugs, "measures": screen.measures},
        "check_scores": result.scored["score"][0].tolist(),
    }
    arrays = {"expression": data.profiles.expression, "labels": data.labels, "potency": data.potency}
    arrays |= {f"view_{index}": data.profiles.views[index] for index in range(len(views))} | layout.harmonizer.sets
    arrays |= {"gene_list": data.profiles.gene_lists[within]} if within else {}
    arrays |= {"screen": screen.potency} if screen else {}
    arrays |= {"groups": data.groups} if recipe.definition.learns is Learns.EVERYTHING else {}
    with zipfile.ZipFile(path, "w") as archive:
        # Entries made from a ZipInfo carry no date, so the same model is the same bytes.
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(description, indent=1), zipfile.ZIP_DEFLATED)
        for module, source in experiment.code[model].files.items():
            archive.writestr(zipfile.ZipInfo(f"code/{module}.py"), source)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def _read(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray], dict[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise ValueError(f"it unpacks to over {MOST_BYTES >> 30} GiB")
        description = json.loads(archive.read("model.json"))
        if description["format"] > FORMAT:
            message = f"{path} has format {description['format']}, and this drugbench reads {FORMAT}."
            raise InputError(message, "Upgrade drugbench.")
        names = archive.namelist()
        arrays = {name[:-4]: np.load(archive.open(name), allow_pickle=False) for name in names if name.endswith(".npy")}
        return description, arrays, {name[5:-3]: archive.read(name) for name in names if name.startswith("code/")}


@dataclass(frozen=True, kw_only=True)
class SavedModel:
    drug: str
    name: str
    unit: str
    recipe: Recipe
    data: Dataset
    layout: Layout
    seed: int

    @classmethod
    def load(cls, path: Path, *, trust_code: bool = False) -> Self:
        """Rebuild the model, and verify that it still gives its check scores."""
        try:
            description, arrays, sources = _read(path)
            if names_code(description["recipe"]) and not trust_code:
                raise InputError(
                    f"{path} is a user's model, {description['recipe']['model']}, and loading it runs Python code.",
                    f"The file itself holds {examples(f'code/{name}.py' for name in sources)}." if sources else "",
                    "If you trust where it came from, add --trust-code.",
                )
            model = cls._rebuild(description, arrays, sources)
            expected = np.array(description["check_scores"], dtype=float)
            if model.recipe.definition.name == "tissue_only":
                raise InputError(f"{path} is the control `tissue_only`, which cannot score expression.")
            found = training.train(transfer.check_fold(model.data, model.seed), model.recipe, {}).scores
            moved = np.abs(found - expected).max()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}.", "`drugbench fit` writes models/*.zip.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, MemoryError) as error:
            raise InputError(
                f"{path} is not a drugbench model, or is damaged ({type(error).__name__}: {error!s:.200}).",
                "Copy it again, or make it anew with `drugbench fit`.",
            ) from None
        if not moved <= TOLERANCE * np.ptp(expected) + 1e-6 * np.abs(expected).max():
            raise InputError(
                f"{path} no longer gives the scores that it was saved with: one moved by {moved:.3g}.",
                f"It was changed, or a package behaves differently than in {description.get('made_with')}.",
                "Install those versions, or make it anew with `drugbench fit`.",
            )
        return model

    @classmethod
    def _rebuild(cls, saved: dict[str, Any], arrays: dict[str, np.ndarray], sources: dict[str, bytes]) -> Self:
        entry, size = ModelEntry.model_validate(saved["recipe"]), len(arrays["labels"])
        if arrays["expression"].shape != (size, len(saved["genes"])):
            raise ValueError("its genes and its expression do not agree")
        profiles = Profiles(
            expression=arrays["expression"],
            tissues=np.full(size, -1),
            views=tuple(arrays[f"view_{index}"] for index in range(len(saved["views"]))),
            gene_lists={"gene_list": arrays["gene_list"]} if entry.features.within else {},
        )
        data = Dataset(
            drug=saved["column"],
            profiles=profiles,
            groups=arrays.get("groups", np.arange(size)),
            labels=arrays["labels"],
            potency=arrays["potency"],
            cutoffs=saved["cutoffs"] and Cutoffs(*saved["cutoffs"]),
            measure=saved["measure"] and MEASURES[saved["measure"]],
            screen=saved["screen"] and Screen(potency=arrays["screen"], **saved["screen"]),
            has_classes=saved["has_classes"],
        )
        harmonizer = transfer.Harmonizer(
            method=saved["harmonize"], calibration=arrays.get("calibration"), reference=arrays.get("reference")
        )
        views = {name: pd.Index(features) for name, features in saved["views"].items()}
        return cls(
            drug=saved["drug"],
            name=entry.name,
            unit=saved["unit"],
            recipe=build_recipe(entry, FeatureSettings(), saved["equalize_classes"], UserCode(files=sources)),
            data=data,
            layout=Layout(pd.Index(saved["genes"]), views, harmonizer, saved["min_gene_coverage"]),
            seed=saved["seed"],
        )
