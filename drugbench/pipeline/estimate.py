"""What a run would do, and about how long it would take."""

import time
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd
from threadpoolctl import threadpool_limits

from drugbench.errors import InputError
from drugbench.experiment.experiment import Experiment
from drugbench.experiment.folder import RunFolder
from drugbench.experiment.plan import Plan
from drugbench.experiment.tasks import Task
from drugbench.experiment.work import run_split
from drugbench.pipeline.computing import missing_tasks


def _seconds(experiment: Experiment, tasks: Sequence[Task]) -> float:
    """The time of one task, on the drug of median size. The faster of two tries leaves compilation out."""
    sizes = {drug: len(data.measured) for drug, data in experiment.workload.datasets.items()}
    task = sorted(tasks, key=lambda task: sizes[task.split.drug])[len(tasks) // 2]
    times: list[float] = []
    while len(times) < 2 and sum(times) < 60:
        started = time.process_time()
        (outcome,) = run_split(experiment.workload, task.split, [task.model])
        if isinstance(outcome, str):
            raise InputError(
                f"{task.model} failed in a trial ({task.split}): {outcome}", "Correct it, or leave it out."
            )
        times.append(time.process_time() - started)
    return min(times)


def estimate(experiment: Experiment, plans: Sequence[Plan], folder: RunFolder) -> pd.DataFrame:
    """For each stage and model: its tasks, those still to run, and their CPU seconds, from a trial of one."""
    rows = []
    for plan in plans:
        waiting = defaultdict(list)
        for task in missing_tasks(plan, folder):
            waiting[task.model].append(task)
        for model, count in pd.Series([task.model for task in plan.tasks]).value_counts(sort=False).items():
            with threadpool_limits(1):
                each = _seconds(experiment, waiting[model]) if waiting[model] else 0
            todo = len(waiting[model])
            rows.append(
                {"stage": plan.stage, "model": model, "tasks": count, "to_run": todo, "cpu_seconds": each * todo}
            )
    return pd.DataFrame(rows)
