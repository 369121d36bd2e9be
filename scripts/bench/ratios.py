"""drugbench against the yardstick, side by side on the same rows."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from sklearn.preprocessing import StandardScaler

from drugbench.data.study import Study
from drugbench.evaluation import training
from drugbench.evaluation.fold import Fold
from drugbench.experiment.tasks import Kind, Split
from drugbench.experiment.workload import Workload
from drugbench.labels.classes import has_class
from drugbench.models import classifiers, link
from scripts.bench import yardstick
from scripts.bench.inputs import (
    DRUG,
    FIRST_FOLD,
    ccle_data,
    read_study,
    run_models,
    simulated_cohort,
    simulated_study,
    workload_of,
)
from scripts.bench.measure import cpu_seconds
from scripts.bench.suite import Request, Row, duration, figure, print_table, verdict

HEADER = ("Case", "Size", "Yardstick", "drugbench", "Ratio", "Target")
KIMS_DRUGS = yaml.safe_load((Path(__file__).parents[2] / "configs/kim/fig1-ccle-classifiers.yaml").read_text())["drugs"]
CCLE_DRUGS = ("Erlotinib", "PD-0332991", "Paclitaxel", "TKI258")
"""The solvers were tuned on the 14 drugs of Kim's Fig. 1, of which only the first of these is one."""
SIMULATED_DRUGS = ("sim-shift", "sim-network", "sim-noise")
NESTED = {
    "nbc_svr": (["nbc_svr"], 300),
    "nbc_ridge": (["nbc_ridge"], 100),
    "five classifiers": ([definition.name for definition in classifiers.KIMS_FIVE], 6),
}
"""Each case's models, and its target."""
SAMPLED_SEARCHES = 40
WINDOW_TARGETS = {"svm_linear": 200, "svm_cubic": 200, "random_forest": 400, "mlp": 80}
"""For the other learners it is 1,000."""
LINK_VARIANTS = [*(definition.name for definition in link.DEFINITIONS), "svr_linear", "svr_sigmoid", "ridge"]


def _row(case: str, size: str, theirs: float, ours: float, target: int, mark: str = "") -> Row:
    met = verdict(f"{target:,}x", theirs / ours >= target)
    return case, size, f"{duration(theirs)}{mark}", duration(ours), f"{figure(theirs / ours)}x", met


def _ours(workload: Workload, split: Split, models: Sequence[str]) -> float:
    run_models(workload, split, models)  # This loads the compiled kernels.
    return cpu_seconds(partial(run_models, workload, split, models))


def _first_fold(workload: Workload, drug: str) -> Fold:
    return workload.partition(Split(Kind.CV, drug)).fold(1)


@cache
def _screen(request: Request) -> Study:
    return read_study(ccle_data(request.real_data)) if request.real_data else simulated_study(250, 6000)


def _drugs(request: Request) -> Sequence[str]:
    return CCLE_DRUGS if request.real_data else SIMULATED_DRUGS


def _kim_workload(request: Request, drug: str, models: Sequence[str]) -> Workload:
    # The published cutoffs leave the other drugs with almost no lines in one class.
    labels = {"rule": "published" if drug in KIMS_DRUGS else "statistical"}
    return workload_of(_screen(request), drug, models, labels=labels, features={"select": "chi2_sums"})


def _labelled_rows(fold: Fold) -> yardstick.Rows:
    return fold.labelled, fold.test[has_class(fold.data.labels[fold.test])]


def _plain_fold(fold: Fold, model: str, *, estimate: bool) -> float:
    X, y = fold.data.profiles.expression.astype(float), fold.data.labels.astype(int)
    inner = [_labelled_rows(one) for one in fold.inner]
    if not estimate:
        return cpu_seconds(partial(yardstick.outer_fold, model, X, y, _labelled_rows(fold), inner), at_least=0)
    searches = yardstick.svr_searches(X, y, inner)
    sample = np.random.default_rng(0).permutation(len(searches))[:SAMPLED_SEARCHES]
    return len(searches) * float(np.mean([cpu_seconds(searches[number], at_least=0) for number in sample]))


def _both(workload: Workload, drug: str, models: Sequence[str], *, estimate: bool) -> tuple[float, float]:
    """The yardstick's time for the drug's first fold, and ours."""
    ours = _ours(workload, Split(Kind.CV, drug), models)
    return sum(_plain_fold(_first_fold(workload, drug), model, estimate=estimate) for model in models), ours


def nested(request: Request) -> Iterator[Row]:
    for case, (models, target) in NESTED.items():
        for drug in (drug for drug in _drugs(request) if request.wants(f"{case}, {drug}")):
            workload, estimate = _kim_workload(request, drug, models), case == "nbc_svr" and not request.whole
            theirs, ours = _both(workload, drug, models, estimate=estimate)
            data = _first_fold(workload, drug).data
            size = f"{has_class(data.labels).sum()} x {data.profiles.expression.shape[1]:,}"
            yield _row(f"{case}, {drug}", size, theirs, ours, target, " (estimate)" * estimate)


def kims_drugs(request: Request) -> Iterator[Row]:
    case, (models, target), estimate = "nbc_svr, Kim's drugs", NESTED["nbc_svr"], not request.whole
    if request.real_data and request.wants(case):
        times = [_both(_kim_workload(request, drug, models), drug, models, estimate=estimate) for drug in KIMS_DRUGS]
        theirs, ours = np.sum(times, axis=0)
        yield _row(case, f"one fold of each of {len(times)}", theirs, ours, target, " (estimate)" * estimate)


def _gdsc_and_trial(request: Request) -> tuple[Study, str, dict[str, Any]]:
    if not (real := request.real_data):
        return simulated_study(650, 3500), DRUG, simulated_cohort(request.scratch / "link", 3500)
    screen = {
        "expression": str(real / "gdsc/expr_gdsc_6163genes.csv.gz"),
        "response": str(real / "gdsc/release5_ln_ic50.csv.gz"),
        "measure": "ln_ic50",
    }
    return read_study(screen), "Docetaxel", {"name": "cohort", **_real_cohort(request, "GSE6434_docetaxel")}


def _real_cohort(request: Request, name: str) -> dict[str, Any]:
    stem = f"{request.real_data}/cohorts/{name}"
    return {
        "data": {"expression": f"{stem}.expr.csv.gz", "response": f"{stem}.labels.csv.gz", "column": "responder"},
        "labels": {"rule": "outcome", "sensitive": [1], "resistant": [0]},
    }


def link_prediction(request: Request) -> Iterator[Row]:
    if not request.wants(case := "nine link variants"):
        return
    study, drug, trial = _gdsc_and_trial(request)
    workload = workload_of(study, drug, LINK_VARIANTS, test=[trial], harmonize="zscore")
    split, cohort = Split(Kind.TEST, drug, "cohort"), workload.trials["cohort"].cohort
    lines = workload.training_set(split, reads_screen=False)
    X, tumours = (
        StandardScaler().fit_transform(matrix.astype(float))
        for matrix in (lines.profiles.expression[:, cohort.genes], cohort.profiles.expression)
    )
    ours = _ours(workload, split, LINK_VARIANTS)
    theirs = cpu_seconds(partial(yardstick.link_variants, X, lines.potency, tumours))
    yield _row(f"{case}, {drug}", f"{len(X)} x {X.shape[1]:,}", theirs, ours, 6)


def flowps(request: Request) -> Iterator[Row]:
    learners = [learner for learner in yardstick.WINDOW_LEARNERS if request.wants(f"flowps_{learner}")]
    if not learners:
        return
    cohort = _real_cohort(request, "GSE25055_tnbc_tfac") if request.real_data else {"labels": {"rule": "median"}}
    study = read_study(cohort["data"]) if request.real_data else simulated_study(73, 12000)
    workload = workload_of(study, DRUG, [f"flowps_{name}" for name in {"bnb", *learners}], labels=cohort["labels"])
    fold = _first_fold(workload, DRUG)
    windows = training.train(fold, workload.recipes["flowps_bnb"], {}).estimator.loo_predictions_.size
    y = fold.data.labels[fold.labelled].astype(int)
    X = yardstick.markers(study.expression[fold.labelled].astype(float), y)
    sizes = range(yardstick.SMALLEST_WINDOW, len(y))
    for learner in learners:
        ours = _ours(workload, FIRST_FOLD, [f"flowps_{learner}"]) / windows
        theirs = cpu_seconds(partial(yardstick.windows, learner, X, y, sizes)) / len(sizes)
        size = f"{len(study.samples)} x {len(study.genes):,}; {windows:,} windows"
        yield _row(f"flowps_{learner}", size, theirs, ours, WINDOW_TARGETS.get(learner, 1000))


def against_r(request: Request) -> Iterator[Row]:
    if request.wants("geeleher"):
        cohort = simulated_cohort(request.scratch / "geeleher", 10_000)
        workload = workload_of(simulated_study(500, 10_000), DRUG, ["geeleher"], test=[cohort])
        ours = _ours(workload, Split(Kind.TEST, DRUG, "cohort"), ["geeleher"])
        yield _row("geeleher with ComBat, against pRRophetic", "500 x 10,000", 9.9, ours, 20)
    if request.wants("bmtmkl"):
        workload = workload_of(simulated_study(375, 6000), DRUG, [{"model": "bmtmkl", "related_drugs": 13}])
        yield _row("bmtmkl", "300 training lines x 14 drugs", 9, _ours(workload, FIRST_FOLD, ["bmtmkl"]), 3)


def blend(request: Request) -> Iterator[Row]:
    for drug in (drug for drug in _drugs(request) if request.wants(f"blend, {drug}")):
        workload = _kim_workload(request, drug, ["nbc_svr", "blend"])
        nbc, ours = (_ours(workload, Split(Kind.CV, drug), [model]) for model in ("nbc_svr", "blend"))
        yield _row(f"blend, {drug}", f"{len(workload.datasets[drug].measured)} lines", nbc, ours, 1)


def run(request: Request) -> None:
    warnings.simplefilter("ignore")  # The yardstick's, about convergence and constant genes.
    data = "Real" if request.real_data else "Simulated"
    print_table(
        "Against plain scikit-learn",
        f"{data} data; CPU time on one core, with compiled kernels in the cache. A case is one outer fold, with gene "
        "selection, tuning and refit; link prediction trains on a screen and scores a cohort. Sizes are samples x "
        f"genes. An estimate scales up {SAMPLED_SEARCHES} of the yardstick's per-gene searches, drawn at random, and "
        "leaves out its refit. The yardstick's NBC fits a model for each gene that has a neighbour, so NBC's ratios "
        "are lower where few genes are correlated, as in the simulated screen.",
        HEADER,
        chain(kims_drugs(request), nested(request), link_prediction(request)),
    )
    print_table(
        "FloWPS, per window",
        f"{data} data. drugbench's time is that of a whole outer fold, with gene selection and scoring, divided by the "
        "windows of its leave-one-out grid. The yardstick fits one window of each size on the same training set.",
        HEADER,
        flowps(request),
    )
    print_table(
        "Against the R originals",
        "Simulated data. R's times are quoted from an earlier measurement at these sizes, not taken side by side.",
        ("Case", "Size", "R (quoted)", *HEADER[3:]),
        against_r(request),
    )
    print_table(
        "blend against nbc_svr",
        f"{data} data; one outer fold of each, both in drugbench.",
        ("Case", "Size", "nbc_svr", "blend", *HEADER[4:]),
        blend(request),
    )
