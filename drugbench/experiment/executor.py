"""Keep workers busy until every task has a result or a reason for having none."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import groupby
from typing import NamedTuple

from drugbench.experiment.tasks import Result, Task
from drugbench.experiment.workers import Outcomes, Workers

MOST_DEATHS = 3
"""How often a task may kill its worker; and how many tasks of a model may do so before any has come back."""
DEATH = "the worker process died on each try: a crash in compiled code, or too little memory (try fewer --jobs)"
GIVEN_UP = "not tried, since this model killed its worker on each of its first tasks"

Finished = list[tuple[Task, Result | str]]


class Job(NamedTuple):
    """The tasks of one split."""

    tasks: list[Task]
    deaths: int = 0


class Executor:
    """A dead worker takes innocent jobs with it. So each of their tasks is tried again alone, and only one that keeps
    killing its worker fails."""

    def __init__(self, tasks: Iterable[Task], workers: Workers) -> None:
        self.workers = workers
        self.waiting = deque(Job(list(group)) for _, group in groupby(tasks, lambda task: task.split))
        self.running: dict[Future[Outcomes], Job] = {}
        self.survivors: set[str] = set()
        self.fatal: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Finished]:
        """Outcomes as they arrive, and at least once a second."""
        while self.waiting or self.running:
            while self.waiting and self._has_room():
                job = self.waiting.popleft()
                self.running[self.workers.submit(job.tasks[0].split, [task.model for task in job.tasks])] = job
            done, _ = wait(self.running, timeout=1, return_when=FIRST_COMPLETED)
            yield [outcome for future in done for outcome in self._collect(future)]

    def _has_room(self) -> bool:
        under_suspicion = any(job.deaths for job in (self.waiting[0], *self.running.values()))
        return len(self.running) < (1 if under_suspicion else self.workers.capacity)

    def _collect(self, future: Future[Outcomes]) -> Finished:
        job = self.running.pop(future)
        if (error := future.exception()) is None:
            finished = list(zip(job.tasks, future.result(), strict=False))
            self.survivors.update(task.model for task, _ in finished)
            if rest := job.tasks[len(finished) :]:
                self.waiting.appendleft(Job(rest))
            return finished
        if not self.workers.died(error):
            raise error
        if job.deaths + 1 < MOST_DEATHS:
            self.waiting.extendleft(Job([task], job.deaths + 1) for task in job.tasks)
            return []
        (task,) = job.tasks
        self.fatal[task.model] += 1
        hopeless = self.fatal[task.model] == MOST_DEATHS and task.model not in self.survivors
        return [(task, DEATH), *(self._give_up(task.model) if hopeless else ())]

    def _give_up(self, model: str) -> Finished:
        dropped: Finished = [(task, GIVEN_UP) for job in self.waiting for task in job.tasks if task.model == model]
        kept = (Job([task for task in job.tasks if task.model != model], job.deaths) for job in self.waiting)
        self.waiting = deque(job for job in kept if job.tasks)
        return dropped
