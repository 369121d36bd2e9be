"""What a command returns: the tables of a run folder."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from drugbench.experiment.folder import RunFolder


class Tables(Mapping[str, pd.DataFrame]):
    """A run's tables as DataFrames, each read when asked for: `tables["summary"]`, or `tables.summary`."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder

    @property
    def path(self) -> Path:
        return self.folder.path

    @property
    def failed(self) -> int:
        """How many tasks failed. The tables `failures` and `fit_failures` say why."""
        return sum(progress.failed for progress in self.folder.progress().values())

    def __getitem__(self, name: str) -> pd.DataFrame:
        if (table := self.folder.table(name)) is None:
            raise KeyError(name)
        return table

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name == "folder" or name not in self:
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: object) -> bool:
        return name in self.folder.table_names()

    def __iter__(self) -> Iterator[str]:
        return iter(self.folder.table_names())

    def __len__(self) -> int:
        return len(self.folder.table_names())

    def __repr__(self) -> str:
        return f"<Tables in {self.path}: {', '.join(self)}>"


def open_run(path: str | os.PathLike[str]) -> Tables:
    """The tables of an earlier run."""
    return Tables(RunFolder.open(Path(path)))


def status(path: str | os.PathLike[str]) -> pd.DataFrame:
    """For each stage of a run: its tasks, how many are done or failed, and its state."""
    folder = RunFolder.open(Path(path))
    running, rows = folder.in_use(), []
    for stage, progress in folder.progress().items():
        state = "running" if running else "stopped"
        if folder.store.note(f"{stage} finished"):
            state = "finished with failures" if progress.failed else "finished"
        rows.append({"stage": stage, **progress._asdict(), "state": state})
    return pd.DataFrame(rows, columns=["stage", "planned", "done", "failed", "state"])
