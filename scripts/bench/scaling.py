"""Time and peak memory by size. Each case runs in a forked process, which starts with the data in memory."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from drugbench.data.study import Study
from drugbench.models.harmonize import METHODS, harmonize
from drugbench.models.registry import MODELS
from drugbench.models.selection import SELECTORS, select_genes
from scripts.bench import readers
from scripts.bench.inputs import COHORT_SIZE, DRUG, FIRST_FOLD, run_models, simulated_study, workload_of
from scripts.bench.measure import Usage, limited
from scripts.bench.suite import Request, Row, cost, duration, memory, print_table, verdict


class Size(NamedTuple):
    samples: int
    genes: int

    def __str__(self) -> str:
        return f"{self.samples:,} x {self.genes:,}"


TINY, COHORT, PATIENTS, SCREEN = Size(60, 1000), Size(235, 20_000), Size(500, 20_000), Size(1000, 20_000)
TALL, LARGEST = Size(5000, 1000), Size(5000, 20_000)
MODEL_SIZES = (TINY, Size(60, 20_000), Size(500, 1000), PATIENTS, SCREEN, TALL)
STEP_SIZES = (TINY, COHORT, PATIENTS, SCREEN, TALL, LARGEST)
MOST_SAMPLES = {"nbc_svr": 1000, "bmtmkl": 1000} | {name: 500 for name in MODELS if name.startswith("flowps_")}
MOST_SAMPLES |= {f"flowps_{name}": 60 for name in ("svm_cubic", "random_forest", "adaboost", "mlp")}
LEFT_OUT = (
    "A dash marks a case that is left out unless a pattern asks for it. FloWPS fits about 11 n^2 windows of up to n "
    "samples, so it is cubic, and meant for cohorts of hundreds; its four costliest learners are left out at 500. "
    "nbc_svr solves thousands of kernel problems a fold, each at least quadratic in samples. bmtmkl inverts a "
    "samples x samples matrix for each drug, many times over, which is cubic."
)

Work = Callable[[], object]
Results = dict[tuple[str, Size], Usage | None]
"""None where a case ran out of time."""


def _model(name: str, study: Study) -> Work:
    return partial(run_models, workload_of(study, DRUG, [name]), FIRST_FOLD, [name])


def _selector(name: str, study: Study) -> Work:
    sensitive = (study.responses[DRUG] < study.responses[DRUG].median()).to_numpy(int)
    count = 30 if name == "core_markers" else 100
    return partial(select_genes, name, study.expression, np.arange(len(sensitive)), sensitive, count, 0)


def _harmoniser(name: str, study: Study) -> Work:
    return partial(harmonize, name, study.expression, 1.5 * study.expression[:COHORT_SIZE] - 2)


def _measure(
    request: Request, names: list[str], sizes: tuple[Size, ...], prepare: Callable[[str, Study], Work]
) -> Results:
    cases = [
        (name, size)
        for size in sizes
        for name in names
        if request.wants(f"{name} {size.samples}x{size.genes}")
        and (name in request.pattern or size.samples <= MOST_SAMPLES.get(name, size.samples))
    ]
    for name in dict(cases):
        prepare(name, simulated_study(40, 1000))()  # Load the compiled kernels once, for every copy of this process.
    results: Results = {}
    for size in dict.fromkeys(size for _, size in cases):
        study = simulated_study(*size)
        for name in tqdm([name for name in names if (name, size) in cases], str(size), leave=False, disable=None):
            results[name, size] = limited(prepare(name, study), request.limit)
    return results


def _print_grid(request: Request, title: str, note: str, results: Results) -> None:
    def cell(name: str, size: Size) -> str:
        return cost(results[name, size], request.limit) if (name, size) in results else "-"

    names, sizes = dict.fromkeys(name for name, _ in results), list(dict.fromkeys(size for _, size in results))
    rows = ([name, *(cell(name, size) for size in sizes)] for name in names)
    print_table(title, note, ["Samples x genes", *map(str, sizes)], rows)


def _targets(results: Mapping[tuple[str, Size], Usage | None]) -> Iterator[Row]:
    for group, size, gigabytes, belongs in (
        ("Link prediction", SCREEN, 2, lambda name: name.startswith("link_")),
        ("Other models", SCREEN, 1.5, lambda name: name in MODELS and not name.startswith("link_")),
        ("FloWPS", PATIENTS, 1, lambda name: name.startswith("flowps_")),
    ):
        peaks = [
            (used.megabytes, name) for (name, at), used in results.items() if used and at == size and belongs(name)
        ]
        if peaks:
            peak, name = max(peaks)
            met = verdict(f"under {gigabytes} GB", peak < 1000 * gigabytes)
            yield f"{group}, {size}", f"{memory(peak)} ({name})", met
    if used := results.get(("core_markers", COHORT)):
        yield f"Core markers, {COHORT}", duration(used.cpu), verdict("under 0.5 s", used.cpu < 0.5)


def run(request: Request) -> None:
    models = _measure(request, list(MODELS), MODEL_SIZES, _model)
    note = (
        "CPU time and peak memory of one outer fold, with each model's default selection and grid, on a simulated "
        f"screen of 14 drugs. About a quarter of the lines are ambiguous, and train only the regressors. "
        f"Memory includes the data and Python's modules, but not shared libraries that a case never touches. {LEFT_OUT}"
    )
    _print_grid(request, "Models", note, models)
    selectors = _measure(request, list(SELECTORS), STEP_SIZES, _selector)
    _print_grid(request, "Gene selection", "One selection on all samples.", selectors)
    harmonisers = _measure(request, list(METHODS), STEP_SIZES, _harmoniser)
    _print_grid(request, "Harmonisation", f"A training set of each size, and {COHORT_SIZE} patients.", harmonisers)
    readers.run(request)
    note = "For memory, the largest peak of any case that finished."
    print_table("Targets", note, ("Case", "Measured", "Target"), _targets(models | selectors))
