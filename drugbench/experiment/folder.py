"""The run folder. Files appear whole or not at all, and only those that drugbench wrote are ever touched."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
from filelock import FileLock, Timeout

from drugbench.errors import InputError, examples
from drugbench.experiment import tables, text
from drugbench.experiment.store import Progress, Store
from drugbench.experiment.tables.series import Results

FORMAT = 1
STORE, LOCK, LOG, MANIFEST = "drugbench.sqlite", ".drugbench.lock", "drugbench.log", "manifest.json"
UNFINISHED = ".drugbench-tmp"
COMPUTED, DERIVED = ("crossval", "fit"), ("compare", "report")


class RunFolder:
    """Outputs belong to stages: `label`, `crossval`, `fit`, `compare` and `report`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / LOCK, timeout=0.5)  # Long enough for a glance by `status` to pass.
        self._partial: dict[str, Results] = {}

    @classmethod
    def open(cls, path: Path) -> Self:
        """An existing run."""
        if not ((path / STORE).is_file() and (path / MANIFEST).is_file()):
            raise InputError(
                f"{path} is not a run folder: it lacks {STORE} or {MANIFEST}.",
                "Give the folder that `drugbench run` wrote, by default results/<the config's name>.",
            )
        return cls(path)

    @cached_property
    def store(self) -> Store:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            store = Store(self.path / STORE)
            found = store.note("format")
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):
                raise
            raise InputError(f"{self.path / STORE} is damaged: {error}.", "Run again with another --out.") from None
        if found is None:
            store.set_note("format", FORMAT)
        elif found > FORMAT:
            raise InputError(
                f"{self.path} has format {found}, and this drugbench reads {FORMAT}.", "Upgrade drugbench."
            )
        return store

    @property
    def exists(self) -> bool:
        return (self.path / STORE).is_file()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other jobs out. The system frees the lock when its holder dies, however that happens."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            way_out = "Wait for it (`drugbench status` shows its progress), or choose another --out."
            raise InputError(f"another drugbench job is working in {self.path}.", way_out) from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}.", "Choose another --out.") from None
        try:
            yield
        finally:
            self._lock.release()

    def in_use(self) -> bool:
        try:
            with FileLock(self.path / LOCK, timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # No job can be writing to a folder that nobody may write to.
            return False

    @property
    def manifest(self) -> dict[str, Any]:
        return self.store.note("manifest") or {}

    def update_manifest(self, manifest: dict[str, Any]) -> None:
        self.store.set_note("manifest", manifest)
        with self.writing(MANIFEST, "manifest") as path:
            path.write_text(json.dumps({"format": FORMAT} | manifest, indent=2) + "\n", encoding="utf-8")

    def progress(self) -> dict[str, Progress]:
        """The tasks of `crossval` and `fit`, as far as the run has those stages."""
        return self.store.progress()

    def has(self, stage: str) -> bool:
        """Whether the stage has written files, and all are still there."""
        names = [name for name, owner in self.store.files().items() if owner == stage]
        return bool(names) and all((self.path / name).exists() for name in names)

    def table_names(self) -> list[str]:
        return [name.partition(".")[0] for name in self.store.files() if "/" not in name and ".csv" in name]

    def table(self, name: str) -> pd.DataFrame | None:
        """A table by its name without the ending. In an unfinished run, as far as the results so far give it."""
        file = tables.file_of(name)
        if file in self.store.files() and (self.path / file).exists():
            return text.read_csv(self.path / file)
        stage = tables.STAGE_OF.get(name)
        if stage is None or self.store.note(f"{stage} context") is None or self.store.note(f"{stage} finished"):
            return None
        if stage not in self._partial:
            self._partial[stage] = Results(self.store, stage)
        table = tables.BUILDERS[stage][name](self._partial[stage])
        return None if table.empty else table.astype(dict.fromkeys(table.select_dtypes("category"), str))

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse to go on if any of these files is there, but is not drugbench's."""
        ours = self.store.files() if self.exists else {}
        if foreign := [name for name in names if name not in ours and os.path.lexists(self.path / name)]:
            raise InputError(
                f"{self.path} already holds {examples(foreign)}, which drugbench did not write and will not replace.",
                "Move that away, or choose another --out.",
            )

    @contextmanager
    def writing(self, name: str, stage: str) -> Iterator[Path]:
        """Give a path to write to, which becomes `name` once it is whole."""
        self.check_free([name])
        self.store.add_file(name, stage)
        with replacing(self.path / name) as path:
            yield path

    def write_table(self, name: str, frame: pd.DataFrame, stage: str) -> None:
        file = tables.file_of(name)
        with self.writing(file, stage) as path:
            text.write_csv(frame, path, compress=file.endswith(".gz"))

    def remove(self, *stages: str) -> None:
        """Take away these stages' files. The results behind them stay in the store."""
        for stage in stages:
            self.store.set_note(f"{stage} finished", None)
            for path in (self.path / name for name, owner in self.store.files().items() if owner == stage):
                for file in (path, *path.parent.glob(f".{path.name}.*{UNFINISHED}")):
                    file.unlink(missing_ok=True)
            self.store.drop_files(stage)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Write beside the target, and rename."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f".{target.name}.{os.getpid()}{UNFINISHED}")
    try:
        yield unfinished
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
