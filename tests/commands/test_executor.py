from concurrent.futures import BrokenExecutor, Future

from drugbench.experiment.executor import DEATH, GIVEN_UP, Executor
from drugbench.experiment.tasks import Kind, Split, Task

TASKS = [Task(Split(Kind.CV, "drug", fold=fold), model, f"{model}{fold}") for fold in range(20) for model in "ab"]


class Impatient:
    """Workers that hand in one model at a time, and die of the tasks that they are told to."""

    capacity = 4

    def __init__(self, deadly):
        self.deadly = deadly

    def submit(self, split, models):
        future = Future()
        if any(f"{model}{split.fold}" in self.deadly for model in models):
            future.set_exception(BrokenExecutor())
        else:
            future.set_result([f"{models[0]}{split.fold}"])
        return future

    def died(self, error):
        return True


def outcomes(deadly):
    found = [(task.key, outcome) for batch in Executor(TASKS, Impatient(deadly)) for task, outcome in batch]
    assert len(found) == len(TASKS)
    return dict(found)


def test_only_the_tasks_that_kill_their_worker_fail():
    deadly = {"b9", "b11", "b13", "b15"}
    assert outcomes(deadly) == {task.key: DEATH if task.key in deadly else task.key for task in TASKS}


def test_a_model_that_always_kills_its_worker_is_given_up():
    found = outcomes({f"b{fold}" for fold in range(20)})
    assert [found[f"a{fold}"] for fold in range(20)] == [f"a{fold}" for fold in range(20)]
    assert list(found.values()).count(GIVEN_UP) == 17
