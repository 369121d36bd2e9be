"""Keep workers busy until every task has a result or a reason for having none."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import groupby
from typing import NamedTuple

from drugbench.experiment.tasks import Result, Task
from drugbench.experiment.workers import Outcomes, Workers

MOST_DEATHS = 3
DEATH = "the worker process died on each try: a crash in compiled code, or too little memory (try fewer --jobs)"


class Job(NamedTuple):
    """The tasks of one split."""

    tasks: list[Task]
    deaths: int = 0


def execute(tasks: Iterable[Task], workers: Workers) -> Iterator[list[tuple[Task, Result | str]]]:
    """Yield outcomes as they arrive, and at least once a second.

    A dead worker takes innocent jobs with it. So each of their tasks is tried again alone, and only one that keeps
    killing its worker fails.
    """
    waiting = deque(Job(list(group)) for _, group in groupby(tasks, lambda task: task.split))
    running: dict[Future[Outcomes], Job] = {}
    while waiting or running:
        while waiting and len(running) < workers.capacity:
            if running and (waiting[0].deaths or any(job.deaths for job in running.values())):
                break
            job = waiting.popleft()
            running[workers.submit(job.tasks[0].split, [task.model for task in job.tasks])] = job
        finished: list[tuple[Task, Result | str]] = []
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            if (error := future.exception()) is None:
                finished += zip(job.tasks, future.result(), strict=False)
                if rest := job.tasks[len(future.result()) :]:
                    waiting.appendleft(Job(rest))
            elif not workers.died(error):
                raise error
            elif job.deaths + 1 < MOST_DEATHS:
                waiting.extendleft(Job([task], job.deaths + 1) for task in job.tasks)
            else:
                finished.append((job.tasks[0], DEATH))
        yield finished
