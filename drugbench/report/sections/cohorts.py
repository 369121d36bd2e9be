"""Test cohorts, and patients' scores."""

from collections.abc import Iterator

import pandas as pd

from drugbench.labels.classes import RESISTANT, SENSITIVE
from drugbench.report.blocks import Block, Table, headings, table
from drugbench.report.comparing.contests import Patients
from drugbench.report.comparing.gathering import patient_scores
from drugbench.report.figures import samples
from drugbench.report.figures import scores as draw
from drugbench.report.runs import CONTROLS
from drugbench.report.sections.context import Context

NAMES = {"cohort": "Cohort", "drug": "Drug", "model": "Model"}


def cohort_table(context: Context, metrics: tuple[str, ...], most: int | None) -> Table:
    columns = NAMES | {"n_train_used": "Trained on", "n": "n"} | headings(*metrics)
    if len(metrics) > 1:
        columns["t_test_p"] = "Welch's p"
    summary = context.run.at_full_size("test_summary")
    caption = "Test cohorts, with 95% intervals."
    return table(caption, summary, columns, context.looks, file="test_summary.csv", folded=len(summary) > 40, most=most)


def _panels(summary: pd.DataFrame, figure: str) -> list[draw.Panel]:
    groups = summary.groupby(["cohort", "drug"], sort=False)
    return [draw.panel([drug, cohort], rows, figure) for (cohort, drug), rows in groups]


def _contests(context: Context) -> list[Patients]:
    return [contest for contest in context.comparison.contests if isinstance(contest, Patients)]


def _by_size(context: Context, summary: pd.DataFrame) -> Iterator[Block]:
    sizes = len(context.run.config["train_fractions"])
    order = summary.groupby("model", sort=False).mauc.mean().sort_values(ascending=False, kind="stable").index
    caption = (
        f"Models ranked by MAUC, the mean AUC over {sizes} training sizes (Turki & Wei 2017, Figs. 3 and 4). Every "
        f"size is scored on the same patients, so the interval is hardly narrower than one AUC's.{context.dagger}"
    )
    looks = {model: context.looks[model] for model in order}
    yield from draw.intervals("mauc", caption, _panels(summary, "mauc"), looks, "MAUC, with 95% interval", 0.5)
    columns = NAMES | {"train_fraction": "Share of the lines", "n_train_used": "Trained on", "auc": "AUC"}
    everything = context.run["test_summary"]
    yield table("AUC at each training size.", everything, columns, looks, file="test_summary.csv", folded=True)


def cohorts(context: Context) -> Iterator[Block]:
    run, looks = context.run, context.looks
    if (summary := run.at_full_size("test_summary")).empty:
        return
    yield cohort_table(context, ("auc", "bac", "sensitivity", "specificity", "spearman"), 300)
    caption = f"AUC on the test cohorts, with DeLong's interval. The dashed line is chance.{context.dagger}"
    yield from draw.intervals("cohort-auc", caption, _panels(summary, "auc"), looks, context.axis("auc"), 0.5)
    if len(run.config["train_fractions"]) > 1:
        yield from _by_size(context, summary)

    curves = []
    for contest in _contests(context):
        sensitive = contest.values.index.get_level_values("label") == SENSITIVE
        models = (model for model in contest.values if model in context.curve_looks)
        found = {model: draw.roc_steps(sensitive, contest.values[model].to_numpy()) for model in models}
        curves.append(([contest.drug, contest.cohort], found))
    caption = f"ROC curves on the test cohorts. The diagonal is chance.{context.dagger}"
    yield from draw.roc("cohort-roc", caption, curves, looks)

    if len(run["other_drugs"]):
        caption = (
            "Is the prediction specific to the drug? The coloured marker is the model trained on the drug that the "
            f"cohort took, and each grey dot the same model trained on another drug of the screen.{context.dagger}"
        )
        yield from samples.other_drugs(caption, run["other_drugs"], summary, looks)


def _strips(context: Context, scores: pd.DataFrame, *title: str) -> Iterator[samples.Strip]:
    labels = scores.index.get_level_values("label")
    for model, look in context.looks.items():
        if model in scores and model not in CONTROLS:
            classes = [scores[model][labels == label].dropna().to_numpy() for label in (RESISTANT, SENSITIVE)]
            if all(map(len, classes)):
                yield samples.Strip([look.label, *title], look, *classes)


def patients(context: Context) -> Iterator[Block]:
    run = context.run
    units = {model["unit"] for name, model in run.models.items() if name not in CONTROLS}
    ylabel = (
        f"Score ({min(units).split(' as ')[-1]})"
        if len(units) == 1 and " as " in min(units)
        else "Score, on each model's own scale"
    )
    legend = f"Higher scores predict sensitivity. Boxes show the median and quartiles.{context.dagger}"
    strips = [strip for one in _contests(context) for strip in _strips(context, one.values, one.drug, one.cohort)]
    yield from samples.scores_by_class("patients", f"Each test patient's score. {legend}", strips, ylabel)

    if run.manifest["measure"] is None and len(predictions := run["predictions"]):
        first = predictions[predictions.repeat == predictions.repeat.min()].rename(columns={"sample": "patient"})
        groups = first.groupby("drug", sort=False)
        strips = [strip for drug, rows in groups for strip in _strips(context, patient_scores(rows), drug)]
        caption = f"Each sample's score while it was held out, in the first repeat. {legend}"
        yield from samples.scores_by_class("patients-held-out", caption, strips, ylabel)
