"""A run, as `compare` and `report` read it."""

from pathlib import PurePath
from typing import Any

import pandas as pd

from drugbench.experiment.folder import RunFolder

CHANCE, TISSUE = CONTROLS = ("chance", "tissue_only")


class Run:
    """Each table is read once, and one that the run lacks is empty."""

    def __init__(self, folder: RunFolder, name: str = "") -> None:
        self.manifest = folder.manifest
        self.name: str = name or self.manifest["name"]
        self.config: dict[str, Any] = self.manifest["config"]
        # The controls join every manifest, but only cross-validation runs them unasked.
        asked = {entry["name"] for entry in self.config["models"]}
        self.models: dict[str, dict[str, Any]] = {
            name: model
            for name, model in self.manifest.get("models", {}).items()
            if name in asked or "crossval" in self.manifest["stages"]
        }
        # Before any table, so that a run which ends meanwhile is not taken for finished on part of its results.
        self.progress = folder.progress()
        self._folder = folder
        self._tables: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            table = self._folder.table(name)
            self._tables[name] = pd.DataFrame() if table is None else table
        return self._tables[name]

    @property
    def leaves_one_out(self) -> bool:
        return self.config["cv"]["folds"] == "loo"

    @property
    def simulated(self) -> bool:
        blocks = [self.config["data"], *(cohort["data"] for cohort in self.config["test"])]
        names = (PurePath(block[key] or "").name for block in blocks for key in ("expression", "response"))
        return any("simulated" in name.lower() for name in names)

    def at_full_size(self, name: str) -> pd.DataFrame:
        """The rows of a cohort table for the largest training set."""
        table = self[name]
        if table.empty:
            return table
        return table[(table.train_fraction - max(self.config["train_fractions"])).abs() < 1e-9]
