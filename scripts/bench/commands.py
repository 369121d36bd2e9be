"""Whole commands, as users run them."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import drugbench
from drugbench.data.simulate import simulate_screen
from drugbench.pipeline.fetch import catalogue
from scripts.bench.inputs import DRUG, ccle_data, read_study, simulated_cohort, write_config, write_screen
from scripts.bench.measure import Usage, cli, forked
from scripts.bench.suite import Request, Row, cost, duration, figure, memory, print_table, verdict

SIZES = {"small": (60, 1000), "large": (1000, 20_000)}
MODELS = ["nbc_ridge", "svm_linear", "elastic_net"]
KIM_MODELS = ["nbc_svr", "nbc_ridge", "svm_linear", "svm_rbf", "random_forest", "gaussian_nb", "knn"]
STATISTICAL = {"rule": "statistical"}

Command = tuple[list[Any], Callable[[], object]]
"""The arguments of the command line, and the same call in Python."""


def _screen(folder: Path, *size: int, digits: int = 3) -> dict[str, str]:
    """Written by another process, so that this one stays small."""
    forked(lambda: write_screen(folder, simulate_screen(*size), digits))
    return {"expression": str(folder / "expression.csv"), "response": str(folder / "response.csv"), "measure": "ic50"}


def _commands(config: Path, patients: str, out: Path) -> dict[str, Command]:
    """In an order in which each finds what it needs."""

    def computing(name: str, folder: Path) -> Command:
        call = partial(getattr(drugbench, name), config, out=folder, jobs=1, quiet=True)
        return [name, config, "--out", folder, "--jobs", "1"], call

    model = out / "fit" / "models" / f"{DRUG}.elastic_net.zip"
    return {
        "init": (["init", out / "init"], partial(drugbench.init, out / "init")),
        "fetch --list": (["fetch", "--list"], catalogue),
        "models": (["models"], drugbench.list_models),
        "label": (["label", config, "--out", out / "cv"], partial(drugbench.label, config, out=out / "cv")),
        "crossval": computing("crossval", out / "cv"),
        "status": (["status", out / "cv"], partial(drugbench.status, out / "cv")),
        "compare": (["compare", out / "cv"], partial(drugbench.compare, out / "cv")),
        "report": (["report", out / "cv"], partial(drugbench.make_report, out / "cv")),
        "fit": computing("fit", out / "fit"),
        "predict": (["predict", model, patients], partial(drugbench.predict, model, patients)),
        "run": computing("run", out / "run"),
    }


def every_command(request: Request) -> Iterator[Row]:
    for size, (lines, genes) in SIZES.items():
        if not request.wants(f"every command, {size}"):
            continue
        folder = request.scratch / size
        data, cohort = _screen(folder, lines, genes, 1), simulated_cohort(folder / "cohort", genes)
        settings = {"data": data, "labels": STATISTICAL, "models": MODELS, "cv": {"repeats": 1}, "test": [cohort]}
        config = write_config(folder / "experiment.yaml", **settings)
        forked(partial(read_study, data))  # Into the cache, for the command line and Python alike.
        typed, called = (_commands(config, cohort["data"]["expression"], folder / way) for way in ("cli", "api"))
        for name in typed:
            if size == "small" or name not in ("init", "fetch --list", "models"):
                yield name, f"{lines:,} x {genes:,}", cost(cli(*typed[name][0])), cost(forked(called[name][1]))


def _within(case: str, seconds: float, target: float) -> Row:
    return case, duration(seconds), verdict(f"under {duration(target)}", seconds < target)


def start_up(request: Request) -> Iterator[Row]:
    if request.wants("help"):
        yield _within("`--help`, the median of five", sorted(cli("--help").cpu for _ in range(5))[2], 0.3)


def second_load(request: Request) -> Iterator[Row]:
    if not request.wants("second load"):
        return
    data = _screen(request.scratch / "depmap", 1450, 19_000, 1, digits=15)
    time.sleep(2)  # The checksum of a file that has only just been written is not remembered.
    first, second = (forked(partial(read_study, data)) for _ in range(2))
    yield f"First load of a {Path(data['expression']).stat().st_size / 1e6:.0f} MB CSV", cost(first), ""
    yield _within("Second load", second.cpu, 1)


def _many_tasks(request: Request, repeats: int) -> Usage:
    """Cross-validate 7 cheap models on 14 drugs. Calls share one run folder, and so the results that it holds."""
    config = request.scratch / "many.yaml"
    if not config.exists():
        models = [{"model": "gaussian_nb", "name": f"bayes_{n}", "features": {"count": n}} for n in range(2, 9)]
        data = _screen(request.scratch / "narrow", 200, 20, 14)
        write_config(config, data=data, labels=STATISTICAL, features={"select": "variance"}, models=models)
    return cli("crossval", config, "--out", request.scratch / "many", "--jobs", "1", "--repeats", str(repeats))


def bookkeeping(request: Request) -> Iterator[Row]:
    if not request.wants("bookkeeping"):
        return
    used = _many_tasks(request, 205)
    stage = json.loads((request.scratch / "many/manifest.json").read_text())["stages"]["crossval"]
    tasks, in_models = stage["tasks"], sum(stage["cpu_seconds"].values())
    yield _within(f"Bookkeeping a task, of {tasks:,}: all but the models' time", (used.cpu - in_models) / tasks, 1e-3)
    yield "Peak memory of that run", memory(used.megabytes), verdict("under 2 GB", used.megabytes < 2000)


def large_run(request: Request) -> Iterator[Row]:
    if not request.wants("large run"):
        return
    _many_tasks(request, 100)
    yield "A finished run of 14 drugs x 7 models x 100 repeats, run again", cost(_many_tasks(request, 100)), ""
    seconds = sum(cli(name, request.scratch / "many").cpu for name in ("compare", "report"))
    yield _within("`compare` and `report` on it", seconds, 20)


def two_cores(request: Request) -> Iterator[Row]:
    if not request.wants("two cores"):
        return
    folder = request.scratch / "cores"
    data = ccle_data(request.real_data) if request.real_data else _screen(folder, 250, 6000, 24)
    settings = {"labels": STATISTICAL, "features": {"select": "chi2_sums"}, "models": KIM_MODELS, "cv": {"repeats": 1}}
    config = write_config(request.scratch / "cores.yaml", data=data, **settings)
    cli("crossval", config, "--out", folder / "dry", "--dry-run")  # This fills both caches.
    one, two = (cli("crossval", config, "--out", folder / jobs, "--jobs", jobs).wall for jobs in "12")
    measured = f"{one / two:.2f}x ({figure(one)} s and {figure(two)} s)"
    yield "Two cores against one, Kim's seven models on 24 drugs (wall)", measured, verdict("1.8x", one / two >= 1.8)


def demo(request: Request) -> Iterator[Row]:
    if not request.wants("demo"):
        return
    steps, run = [], partial(cli, numba_cache=request.scratch / "numba")
    for template in ("screen", "cohort"):
        folder = request.scratch / template
        steps.append(run("init", folder, "--template", template))
        steps.append(run("run", folder / "experiment.yaml", "--out", folder / "out"))
    yield _within("The demo, compilation included (wall)", sum(step.wall for step in steps), 90)
    yield "The same, as CPU time of all processes", duration(sum(step.cpu for step in steps)), ""


def run(request: Request) -> None:
    print_table(
        "Every command",
        f"CPU time and peak memory with `--jobs 1`, on one simulated drug with {', '.join(MODELS)}: five folds, and a "
        "test cohort of 24. The matrix is in the cache. The command line's figures include starting Python and "
        "importing; Python's leave out the imports.",
        ("Command", "Samples x genes", "Command line", "Python"),
        every_command(request),
    )
    print_table(
        "Targets",
        "CPU time, unless marked as wall time, which means something only on an otherwise idle machine.",
        ("Case", "Measured", "Target"),
        chain.from_iterable(case(request) for case in (start_up, second_load, bookkeeping, large_run, two_cores, demo)),
    )
