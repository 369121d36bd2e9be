"""`drugbench crossval`, `fit` and `run`."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TypedDict, Unpack

import pandas as pd
from joblib import cpu_count

from drugbench.errors import InputError
from drugbench.evaluation.seeds import digest
from drugbench.experiment.experiment import Experiment
from drugbench.experiment.folder import DERIVED
from drugbench.experiment.keys import Keys
from drugbench.experiment.plan import Plan, plan_crossval, plan_fit
from drugbench.experiment.tables.cohorts import model_file
from drugbench.experiment.tasks import Kind
from drugbench.pipeline import computing
from drugbench.pipeline.estimate import estimate
from drugbench.pipeline.label import name_skipped
from drugbench.pipeline.results import Tables
from drugbench.pipeline.session import ConfigSource, Session


class Options(TypedDict, total=False):
    """The options of the commands that compute."""

    out: str | os.PathLike[str] | None
    """The run folder. By default results/<the config's name>."""
    jobs: int | None
    """Processes. By default the cores that this one may use."""
    repeats: int | None
    scheduler: str | None
    """The address of a Dask scheduler."""
    overwrite: bool
    offline: bool
    quiet: bool
    """No progress bar."""


def _open(config: ConfigSource, options: Options, stack: ExitStack, *, lock: bool) -> Session:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    if (jobs := options.get("jobs")) is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}.", "Give 1 or more, or leave it out to use every core.")
    session = Session(config, options.get("out"), options.get("repeats"), options.get("offline", False), stack)
    session.read(lock=lock)
    return session


def _plan(session: Session, command: str) -> tuple[Experiment, list[Plan], str]:
    """The experiment, the plan of each stage that the command runs, and a digest of its models."""
    experiment = Experiment(session.config, session.labeller, session.drugs)
    keys, plans = Keys(experiment), []
    if command == "crossval" or (command == "run" and session.calls_for_crossval):
        name_skipped(session)
        experiment.prepare_crossval()
        plans.append(plan_crossval(experiment, keys))
    if command == "fit" or (command == "run" and session.config.test):
        experiment.prepare_fit()
        plans.append(plan_fit(experiment, keys))
        finals = (task for task in plans[-1].tasks if task.split.kind is Kind.FINAL)
        session.folder.check_free(model_file(task.split.drug, task.model) for task in finals)
    return experiment, plans, digest({name: key for name, key in keys.models.items() if name not in experiment.added})


def _keys(plans: Sequence[Plan]) -> set[str]:
    return {task.key for plan in plans for task in plan.tasks}


def _perform(command: str, config: ConfigSource, options: Options) -> Tables:
    with ExitStack() as stack:
        session = _open(config, options, stack, lock=True)
        experiment, plans, models = _plan(session, command)
        session.claim(_keys(plans), options.get("overwrite", False), models)
        folder = session.folder
        resources = computing.Resources(
            options.get("jobs") or cpu_count(), options.get("scheduler"), not options.get("quiet")
        )
        unfinished = [plan for plan in plans if not computing.is_finished(plan, folder)]
        for plan in unfinished:
            computing.begin(experiment, plan, folder)
        for plan in unfinished:
            computing.carry_out(experiment, plan, folder, resources)
        if command == "run" and (unfinished or not all(map(folder.has, DERIVED))):
            from drugbench.pipeline.report import conclude  # Here, so that the other commands never load matplotlib.

            conclude(folder)
        return Tables(folder)


def crossval(config: ConfigSource, **options: Unpack[Options]) -> Tables:
    """Cross-validate every model on every drug. `config` is an experiment file, or its content as a dict."""
    return _perform("crossval", config, options)


def fit(config: ConfigSource, **options: Unpack[Options]) -> Tables:
    """Train and save every model for every drug, and score the test cohorts."""
    return _perform("fit", config, options)


def run(config: ConfigSource, **options: Unpack[Options]) -> Tables:
    """Do all that the config calls for, and end with the comparison and the report."""
    return _perform("run", config, options)


def dry_run(command: str, config: ConfigSource, **options: Unpack[Options]) -> pd.DataFrame:
    """Check everything that `crossval`, `fit` or `run` would, write nothing, and estimate the work."""
    with ExitStack() as stack:
        session = _open(config, options, stack, lock=False)
        experiment, plans, _ = _plan(session, command)
        session.check_folder(_keys(plans), options.get("overwrite", False))
        table = estimate(experiment, plans, session.folder)
        return table.assign(seconds=table.cpu_seconds / (options.get("jobs") or cpu_count()))
