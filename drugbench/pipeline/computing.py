"""Carry a plan out: run the tasks that the folder lacks, then write the stage's files."""

import logging
import pickle
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from drugbench.errors import InputError
from drugbench.experiment import tables
from drugbench.experiment.executor import Executor
from drugbench.experiment.experiment import Experiment
from drugbench.experiment.folder import DERIVED, RunFolder
from drugbench.experiment.graphml import write_graphml
from drugbench.experiment.plan import Plan
from drugbench.experiment.progress import duration, progress
from drugbench.experiment.provenance import source_digest, versions
from drugbench.experiment.publications import with_pubmed_counts
from drugbench.experiment.saved import save_model
from drugbench.experiment.tables.cohorts import model_file
from drugbench.experiment.tasks import Kind, Result, Task
from drugbench.experiment.text import file_name
from drugbench.experiment.workers import LocalProcesses, Parcel, ThisProcess, Workers
from drugbench.labels.classes import CLASS_NAMES

log = logging.getLogger(__name__)

SAVE_EVERY = 2
"""Seconds between writes to the store."""


class Resources(NamedTuple):
    jobs: int
    scheduler: str | None
    show_bar: bool


def _start_workers(experiment: Experiment, tasks: Sequence[Task], resources: Resources) -> Workers:
    count = min(resources.jobs, len({task.split for task in tasks}))
    # A user's model may take its process down with it, so it never runs in this one.
    if count == 1 and not resources.scheduler and not any(code.fingerprints for code in experiment.code.values()):
        return ThisProcess(experiment.workload)
    sources = tuple(source for code in experiment.code.values() for source in code.files.values())
    parcel = Parcel(uuid.uuid4().hex, sources, pickle.dumps(experiment.workload))
    if not resources.scheduler:
        return LocalProcesses(parcel, count)
    try:
        from drugbench.experiment.cluster import Cluster
    except ImportError:
        raise InputError("--scheduler needs dask.distributed.", 'Install the extra: pip install ".[cluster]"') from None
    return Cluster(parcel, resources.scheduler)


def _compute(
    experiment: Experiment, stage: str, tasks: list[Task], folder: RunFolder, resources: Resources
) -> Counter[str]:
    """Run the tasks, saving as they finish, and give each model's CPU seconds."""
    unsaved: list[tuple[Task, Result | str]] = []
    seconds: Counter[str] = Counter()
    reasons: set[tuple[str, str]] = set()
    saved_at = time.monotonic()
    workers = _start_workers(experiment, tasks, resources)
    with closing(workers), progress(stage, len(tasks), resources.show_bar) as advance:
        try:
            for finished in Executor(tasks, workers):
                unsaved += finished
                advance(len(finished))
                for task, outcome in finished:
                    if isinstance(outcome, Result):
                        seconds[task.model] += outcome.details["seconds"]
                    elif (task.model, outcome) not in reasons and len(reasons) < 10:
                        reasons.add((task.model, outcome))
                        log.warning("%s failed (%s): %s", task.model, task.split, outcome)
                if time.monotonic() - saved_at > SAVE_EVERY:
                    folder.store.save(unsaved)
                    unsaved, saved_at = [], time.monotonic()
        finally:
            folder.store.save(unsaved)
    return seconds


def _write_networks(experiment: Experiment, folder: RunFolder) -> None:
    for split, model, result in folder.store.outcomes("crossval"):
        if split.kind is Kind.NETWORK and isinstance(result, Result):
            for label, edges in zip(CLASS_NAMES, result.details["edges"], strict=False):
                name = f"networks/{file_name(split.drug)}.{file_name(model)}.{label}.graphml"
                with folder.writing(name, "crossval") as path:
                    write_graphml(list(experiment.study.genes[result.genes]), edges, path)


def _write_models(experiment: Experiment, folder: RunFolder) -> None:
    for split, model, result in folder.store.outcomes("fit"):
        if split.kind is Kind.FINAL and isinstance(result, Result):
            with folder.writing(model_file(split.drug, model), "fit") as path:
                save_model(path, experiment, split, model, result)


def _write_files(experiment: Experiment, stage: str, folder: RunFolder) -> None:
    if stage == "fit":
        _write_models(experiment, folder)
    elif experiment.config.studies.genes:
        _write_networks(experiment, folder)
    made = tables.tabulate(folder.store, stage)
    for name, table in made.items():
        folder.write_table(name, table, stage)
    if experiment.config.studies.publications == "pubmed" and "success_rate" in made.get("genes", ()):
        folder.write_table("genes", with_pubmed_counts(made["genes"], experiment.labeller.locations), stage)


def missing_tasks(plan: Plan, folder: RunFolder) -> list[Task]:
    finished = folder.store.finished_keys() if folder.exists else set()
    return [task for task in plan.tasks if task.key not in finished]


def is_finished(plan: Plan, folder: RunFolder) -> bool:
    return folder.store.note(f"{plan.stage} finished") == plan.digest and folder.has(plan.stage)


def _drop_conclusions(experiment: Experiment, stage: str, folder: RunFolder) -> None:
    """The comparison and the report rest on scores. Saving models alone changes none."""
    if stage == "crossval" or experiment.config.test:
        folder.remove(*DERIVED)


def begin(experiment: Experiment, plan: Plan, folder: RunFolder) -> None:
    """Put the plan on record, so that `status`, `compare` and `report` can follow the run."""
    _drop_conclusions(experiment, plan.stage, folder)
    folder.remove(plan.stage)
    folder.store.set_plan(plan.stage, plan.tasks, plan.context)
    manifest = folder.manifest
    if plan.stage == "crossval":
        manifest["config"]["cv"] = experiment.config.cv.model_dump()
    manifest["models"] = {name: experiment.describe(name) for name in experiment.entries}
    manifest["versions"] = made_with = versions() | {"source": source_digest()}
    manifest["stages"][plan.stage] = {
        "tasks": len(plan.tasks),
        "complete": False,
        "notes": plan.notes,
        "versions": made_with,
    }
    if plan.stage == "fit":
        manifest["cohorts"] = {name: loaded.record() for name, loaded in experiment.trials.items()}
    folder.update_manifest(manifest)


def carry_out(experiment: Experiment, plan: Plan, folder: RunFolder, resources: Resources) -> None:
    started, stage, tasks = time.monotonic(), plan.stage, missing_tasks(plan, folder)
    log.info("%s: %d tasks, of which %d are already done.", stage, len(plan.tasks), len(plan.tasks) - len(tasks))
    seconds = _compute(experiment, stage, tasks, folder, resources) if tasks else {}
    _drop_conclusions(experiment, stage, folder)  # Again, as they may have been drawn from the unfinished run.
    _write_files(experiment, stage, folder)

    failed, manifest = folder.progress()[stage].failed, folder.manifest
    manifest["stages"][stage] |= {
        "complete": not failed,
        "failed": failed,
        "computed": len(tasks),
        "jobs": resources.jobs,
        "seconds": round(time.monotonic() - started, 3),
        "cpu_seconds": {model: round(total, 4) for model, total in seconds.items()},
    }
    folder.update_manifest(manifest)
    folder.store.set_note(f"{stage} finished", "with failures" if failed else plan.digest)
    log.info("%s: finished in %s.", stage, duration(time.monotonic() - started))
