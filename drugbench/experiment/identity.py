"""What an experiment's outputs rest on, so that a folder can tell which of its files still belong."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from drugbench.data.cache import checksum
from drugbench.data.study import Study
from drugbench.evaluation.seeds import digest
from drugbench.experiment.config import Config
from drugbench.labels.labelling import DrugLabels

NOT_FOR: dict[str, dict[str, Any]] = {
    "crossval": {
        **dict.fromkeys(("test", "harmonize", "shambhala", "min_gene_coverage", "train_fractions"), True),
        "audit": {"other_drugs"},
        "cv": {"repeats"},  # `--repeats` overrides it, and the plan itself shows when that has changed.
    },
    "fit": {
        **dict.fromkeys(("studies", "balance_factors", "feature_importance", "controls"), True),
        "audit": {"selection_leak", "permutations"},
        "cv": {"repeats", "folds", "splits"},
    },
}
"""The keys that have no bearing on each stage."""


def named_files(settings: Any, base: Path) -> Iterator[tuple[str, Path]]:
    """Each text in the settings that is the path of a file, and that file."""
    if isinstance(settings, dict | list):
        for value in settings.values() if isinstance(settings, dict) else settings:
            yield from named_files(value, base)
    elif isinstance(settings, str):
        for name in dict.fromkeys((settings, settings.partition("#")[0])):
            with suppress(OSError, ValueError):  # Such as a text that is too long for a path.
                if (base / name).is_file():
                    yield name, base / name


def further_checksums(settings: dict[str, Any], base: Path) -> dict[str, str]:
    """The SHA-256 of each file outside `data`, whose files the Study has already."""
    return {name: checksum(path) for name, path in named_files(settings | {"data": None}, base)}


def stage_digests(config: Config, base: Path, study: Study, drugs: Sequence[DrugLabels]) -> dict[str, str]:
    labelled = [part for one in drugs for part in (one.drug, one.labels, one.potency, one.cutoffs)]
    data = digest(dict(study.checksums), list(study.samples), list(study.genes), *labelled)
    settings = {stage: config.model_dump(mode="json", exclude=unused) for stage, unused in NOT_FOR.items()}
    return {stage: digest(data, own, further_checksums(own, base)) for stage, own in settings.items()}
