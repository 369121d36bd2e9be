"""Cross-validation, and the comparison of models."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from drugbench.report.blocks import Block, Cell, Table, estimate_cell, headings, marks_in, model_cell, table
from drugbench.report.comparing.chance import FIXED
from drugbench.report.comparing.contests import COHORT, CROSSVAL, LOWER_IS_BETTER
from drugbench.report.figures import scores as draw
from drugbench.report.figures.layout import PER_FIGURE
from drugbench.report.figures.style import chart
from drugbench.report.sections.context import Context
from drugbench.report.words import METRICS, capital, counted, p_phrase, printable

ROC_REPEATS = 10
WHOLE = {"rank": "Int64", "wins": "Int64"}


def _drug_by_model(context: Context) -> Table:
    metric, summary = context.comparison.metric, context.run["summary"]
    models = [model for model in context.looks if summary[metric][summary.model == model].notna().any()]
    best, rows = min if metric in LOWER_IS_BETTER else max, []
    for drug, own in summary.groupby("drug", sort=False):
        found = own.set_index("model").reindex(models)
        figures = found[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy(float)
        cells = [estimate_cell(*three, complete=done) for three, done in zip(figures, found.complete, strict=True)]
        top = best((cell.value for cell in cells if cell.value is not None), default=np.nan)
        size = Cell(f"{own.n.max():,}", own.n.max())
        rows.append([Cell(printable(drug)), size, *(cell._replace(best=cell.value == top) for cell in cells)])
    header = [Cell("Drug"), Cell("n"), *(model_cell(model, context.looks) for model in models)]
    caption = f"{context.axis(metric)}. The best of each drug is in bold, whether or not its lead is significant."
    return Table(caption + marks_in([header, *rows]), header, rows)


def summary_table(context: Context, metrics: tuple[str, ...], most: int | None) -> Table:
    summary = context.run["summary"]
    columns = {"drug": "Drug", "model": "Model", "n": "n"} | headings(*metrics)
    if not summary.ambiguous_rate.any():
        columns.pop("ambiguous_rate", None)
    caption = "Cross-validation: means over folds, with 95% intervals."
    return table(caption, summary, columns, context.looks, file="summary.csv", folded=True, most=most)


def scores(context: Context) -> Iterator[Block]:
    run, chosen = context.run, context.comparison.metric
    if run["folds"].empty or run["summary"][chosen].isna().all():
        return
    yield _drug_by_model(context)
    drugs = list(run["summary"].groupby("drug", sort=False))
    for metric in dict.fromkeys([chosen, *(("auc", "bac", "mcc") if len(drugs) <= PER_FIGURE else ())]):
        items = [draw.panel([drug], rows, metric) for drug, rows in drugs]
        caption = f"Cross-validated {METRICS[metric]}." + " The dashed line is chance." * (metric in FIXED)
        caption += " Hollow markers are incomplete." * (not run["summary"].complete.all()) + context.dagger
        for overall in context.comparison.overall:
            if overall.design == CROSSVAL and metric == chosen:
                rows = overall.ranking.set_index("model")[["mean", "low", "high"]]
                items.insert(0, draw.Panel([f"Mean of {len(overall.values)} drugs"], rows, overall.incomplete))
                caption += " The intervals of the mean over drugs reflect the spread between them."
        charts = draw.intervals(
            f"scores-{metric}", caption, items, context.looks, context.axis(metric), FIXED.get(metric)
        )
        yield from (one._replace(folded=one.folded or metric != chosen) for one in charts)
    yield summary_table(context, tuple(METRICS), 150)


def _curves(rows: pd.DataFrame, *, pooled: bool) -> tuple[np.ndarray, np.ndarray] | None:
    folds = rows.repeat if pooled else rows.repeat * (rows.fold.max() + 1) + rows.fold
    return draw.mean_roc(rows.sensitive.to_numpy(), rows.score.to_numpy(), folds.to_numpy())


def roc(context: Context) -> Iterator[Block]:
    run, looks = context.run, context.curve_looks
    if (everything := run["predictions"]).empty:
        return
    early = everything[everything.repeat <= ROC_REPEATS]
    classed = early.assign(sensitive=early.label == "sensitive")[
        (early.label != "ambiguous") & early.model.isin(list(looks))
    ]
    by_drug: dict[str, dict[str, tuple[np.ndarray, np.ndarray]]] = {}
    for (drug, model), rows in classed.groupby(["drug", "model"], sort=False):
        if curve := _curves(rows, pooled=run.leaves_one_out):
            by_drug.setdefault(drug, {})[model] = curve
    caption = "ROC curves of the held-out samples, " + ("pooled" if run.leaves_one_out else "averaged over folds")
    caption += f" of the first {ROC_REPEATS} repeats" * (len(early) < len(everything)) + ". The diagonal is chance."
    yield from draw.roc("roc", caption + context.dagger, [([drug], found) for drug, found in by_drug.items()], looks)


def ranking_tables(context: Context) -> Iterator[Table]:
    for overall in context.comparison.overall:
        mean = f"Mean {METRICS[overall.metric]}"
        columns = {"rank": "Rank", "model": "Model", "mean": mean, "mean_rank": "Mean rank", "wins": "Wins"}
        caption = f"Ranking {overall.scope}, by mean rank. A win is a first place, shared or not."
        yield table(caption, overall.ranking.astype(WHOLE), columns, context.looks)


def comparisons(context: Context) -> Iterator[Block]:
    comparison, looks = context.comparison, context.looks
    yield from ranking_tables(context)
    for place, overall in enumerate(comparison.overall):
        if test := overall.friedman:
            caption = (
                f"Mean ranks by {METRICS[overall.metric]} {overall.scope}; Friedman's test gives {p_phrase(test.p)}. "
                "A bar joins models that Nemenyi's test cannot tell apart. It looks only at ranks, and can differ "
                f"from the verdict, which rests on Wilcoxon's tests.{context.dagger}"
            )
            name = "critical-difference" + "-cohorts" * (overall.design == COHORT) + f"-{place + 1}" * (place > 1)
            yield chart(name, caption, draw.critical_difference(overall.ranks.mean(), test.critical_difference, looks))
    pair = {"model_a": "Model A", "model_b": "Model B"}
    difference = {"difference": "A \N{MINUS SIGN} B"}
    if len(pairwise := comparison.pairwise):
        if comparison.overall:
            pairwise = pairwise[pairwise.scope.isin([overall.scope for overall in comparison.overall])]
        columns = (
            {"scope": "Where"} | pair | difference | {"test": "Test", "p": "p", "p_holm": "Holm p", "better": "Better"}
        )
        caption = f"{counted(len(pairwise), 'pairwise test')}, with unadjusted 95% intervals."
        yield table(caption, pairwise, columns, looks, file="pairwise.csv", folded=True)
    if len(turki := comparison.turki_wilcoxon):
        columns = pair | {"n": "n"} | difference | {"p": "p"}
        yield table(
            f"The paper's Wilcoxon test of AUC over training sizes. {turki.note[0]}", turki, columns, looks, folded=True
        )
    if len(borisov := comparison.borisov_t_test):
        columns = {
            "learner": "Learner",
            "n": "Data sets",
            "median_auc_without": "Median AUC without",
            "median_auc_with": "Median AUC with",
            "p": "Paired t-test p",
            "median_sensitivity_b4": "Sensitivity, B = 4",
            "median_specificity_b025": "Specificity, B = 0.25",
        }
        yield table(capital(f"each learner without and with FloWPS. {borisov.note[0]}"), borisov, columns, looks)
