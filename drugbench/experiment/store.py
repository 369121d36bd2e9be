"""The one file of a run folder that holds its plan, every result so far, and the list of files that drugbench wrote."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from drugbench.experiment.tasks import SCORED, Kind, Result, Split, Task

SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stage TEXT);
CREATE TABLE IF NOT EXISTS tasks (
    stage TEXT, kind TEXT, drug TEXT, part TEXT, repeat INT, fold INT, fraction REAL, model TEXT, key TEXT);
CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, variants INT, scored BLOB, genes BLOB, details TEXT);
CREATE TABLE IF NOT EXISTS failures (key TEXT PRIMARY KEY, reason TEXT);
"""


class Progress(NamedTuple):
    planned: int
    done: int
    failed: int


class Store:
    """Each method that writes is one transaction, so the file is whole whenever the process is killed."""

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path, timeout=120)
        if not self.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'failures'").fetchone():
            self.db.executescript(f"BEGIN; {SCHEMA} COMMIT;")

    def note(self, name: str) -> Any:
        row = self.db.execute("SELECT json FROM notes WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else None

    def set_note(self, name: str, value: Any) -> None:
        with self.db:
            self.db.execute("REPLACE INTO notes VALUES (?, ?)", [name, json.dumps(value)])

    def files(self) -> dict[str, str]:
        """Each file that drugbench wrote -> the stage that it belongs to."""
        return dict(self.db.execute("SELECT name, stage FROM files ORDER BY name"))

    def add_file(self, name: str, stage: str) -> None:
        with self.db:
            self.db.execute("REPLACE INTO files VALUES (?, ?)", [name, stage])

    def drop_files(self, stage: str) -> None:
        with self.db:
            self.db.execute("DELETE FROM files WHERE stage = ?", [stage])

    def set_plan(self, stage: str, tasks: Iterable[Task], context: Any) -> None:
        """Replace a stage's tasks, and the names and settings that turn their results into tables."""
        with self.db:
            self.db.execute("DELETE FROM failures WHERE key IN (SELECT key FROM tasks WHERE stage = ?)", [stage])
            self.db.execute("DELETE FROM tasks WHERE stage = ?", [stage])
            rows = ((stage, *task.split, task.model, task.key) for task in tasks)
            self.db.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            self.db.execute("REPLACE INTO notes VALUES (?, ?)", [f"{stage} context", json.dumps(context)])

    def planned_keys(self) -> set[str]:
        return {key for (key,) in self.db.execute("SELECT key FROM tasks")}

    def finished_keys(self) -> set[str]:
        return {key for (key,) in self.db.execute("SELECT key FROM results")}

    def save(self, outcomes: Iterable[tuple[Task, Result | str]]) -> None:
        with self.db:
            for task, outcome in outcomes:
                if isinstance(outcome, str):
                    self.db.execute("REPLACE INTO failures VALUES (?, ?)", [task.key, outcome])
                    continue
                scored, genes, details = outcome
                row = [task.key, len(scored), scored.tobytes(), genes.astype("<i4").tobytes(), json.dumps(details)]
                self.db.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", row)

    def progress(self) -> dict[str, Progress]:
        query = """SELECT stage, count(*), count(results.key), count(failures.key) FROM tasks
                   LEFT JOIN results USING (key) LEFT JOIN failures USING (key) GROUP BY stage"""
        return {stage: Progress(*counts) for stage, *counts in self.db.execute(query)}

    def outcomes(self, stage: str) -> Iterator[tuple[Split, str, Result | str | None]]:
        """Each planned task's split and model, with its result, the reason that it failed, or None if it waits."""
        query = """SELECT kind, drug, part, repeat, fold, fraction, model, variants, scored, genes, details, reason
                   FROM tasks LEFT JOIN results USING (key) LEFT JOIN failures USING (key)
                   WHERE stage = ? ORDER BY tasks.rowid"""
        # Fetched at once, since a reader that lingers keeps a running job from saving.
        for kind, *place, model, variants, scored, genes, details, reason in self.db.execute(query, [stage]).fetchall():
            outcome = reason
            if variants:
                table = np.frombuffer(scored, SCORED).reshape(variants, -1)
                outcome = Result(table, np.frombuffer(genes, "<i4"), json.loads(details))
            yield Split(Kind(kind), *place), model, outcome
