"""The papers' side studies, and the leakage audit."""

import math
from collections.abc import Iterator

import pandas as pd

from drugbench.evaluation.significance import holm
from drugbench.experiment.text import file_name
from drugbench.report.blocks import Block, Cell, Table, table
from drugbench.report.figures import scores
from drugbench.report.figures import studies as draw
from drugbench.report.figures.style import INK, Look, chart
from drugbench.report.runs import CONTROLS
from drugbench.report.sections.context import Context
from drugbench.report.words import printable

MOST_COLUMNS = 30
NAMES = {"drug": "Drug", "model": "Model"}
AUDITED = {
    "auc": "Honest",
    "auc_leaky": "Leaky",
    "auc_leaky_shuffled": "Leaky, shuffled",
    "auc_shuffled": "Honest, shuffled",
}


def _by_model(found: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, float]]:
    """Each real model's rows, and how far from chance the colours must reach to serve them all."""
    if len(found):
        found = found[~found.model.isin(CONTROLS)].dropna(subset="bac")
        for model, rows in found.groupby("model", sort=False):
            yield model, rows, max(math.ceil(20 * (found.bac - 0.5).abs().max()) / 20, 0.1)


def sweep(context: Context) -> Iterator[Block]:
    for model, rows, reach in _by_model(context.run["sweep"]):
        caption = (
            f"BAC of {model} at each point of its grid, without tuning (Kim et al. 2016, Figs. 6 and 7). The best "
            "cell is picked with hindsight, and so overstates what tuning can reach. Intervals are in sweep.csv."
        )
        yield chart(f"sweep-{file_name(model)}", caption, draw.sweep(rows, context.looks[model], reach))


def tissues(context: Context) -> Iterator[Block]:
    found = context.run["by_tissue"]
    for model, rows, reach in _by_model(found):
        caption = (
            f"BAC of {model} within each tissue (Kim et al. 2016, Fig. 8). Grey pairs are too small for nested "
            "cross-validation. The others are small too: see their intervals in by_tissue.csv."
        )
        cells = rows.pivot(index="tissue", columns="drug", values="bac")
        if cells.shape[1] > MOST_COLUMNS:
            cells = cells.T
        figure = draw.heat_map(cells, context.looks[model].label, cells.columns.name.capitalize(), reach)
        yield chart(f"tissues-{file_name(model)}", caption, figure)
    if len(found):
        sizes = found.groupby(["drug", "tissue"], sort=False).n.max().unstack()
        header = [Cell("Drug"), *(Cell(printable(tissue).replace("_", " ")) for tissue in sizes)]
        rows = [
            [Cell(printable(drug)), *(Cell(f"{n:.0f}", n) if n > 0 else Cell("") for n in own)]
            for drug, own in sizes.iterrows()
        ]
        yield Table("Samples with a class, for each drug and tissue (Kim et al. 2016, Table 2).", header, rows, True)


def _rates(context: Context, rated: pd.DataFrame) -> Iterator[Block]:
    meaning = "A gene's success rate is the share of test samples in which it sided with the true class."
    caption = f"{meaning} Genes that few folds selected rest on few samples, and scatter widely."
    yield from draw.gene_success("gene-success", caption, rated, context.looks, "selected")
    if "publications" in rated:
        caption = f"Success against the literature (Kim et al. 2016, Fig. 10). {meaning}"
        counted = rated.dropna(subset="publications")
        yield from draw.gene_success("gene-publications", caption, counted, context.looks, "publications")
    steady = rated[rated.selected >= 0.5].sort_values("success_rate", ascending=False, kind="stable")
    if len(best := steady.groupby(["drug", "model"]).head(5).sort_index()):
        columns = NAMES | {"gene": "Gene", "selected": "Selected", "success_rate": "Success rate"}
        caption = "The five most successful genes among those that half of the folds selected, picked with hindsight."
        yield table(caption, best, columns, context.looks, folded=True)


def genes(context: Context) -> Iterator[Block]:
    run, looks = context.run, context.looks
    if len(stability := run["stability"]):
        columns = NAMES | {
            "jaccard": "Overlap",
            "genes_per_fold": "Genes a fold",
            "genes_ever": "Ever selected",
            "genes_always": "Always selected",
        }
        caption = "How stable the selected genes are: the Jaccard overlap between folds, where 1 is the same genes."
        rounded = stability.assign(genes_per_fold=stability.genes_per_fold.round().astype(int))
        yield table(caption, rounded, columns, looks, file="stability.csv", folded=len(stability) > 15, most=150)
    if run.config["studies"]["genes"] and "success_rate" in run["genes"]:
        yield from _rates(context, run["genes"].dropna(subset="success_rate"))
    if len(edges := run["edges"]):
        counts = edges.groupby(["drug", "model", "class"], sort=False).size().unstack(fill_value=0).reset_index()
        columns = NAMES | {"sensitive": "Sensitive", "resistant": "Resistant"}
        caption = "Edges in each class's network. The networks are in edges.csv, and as GraphML in networks/."
        yield table(caption, counts, columns, looks, folded=len(counts) > 15)


def balance(context: Context) -> Iterator[Block]:
    if len(found := context.run["balance"]):
        caption = (
            "Sensitivity and specificity of held-out samples, with 95% bands, at the threshold that minimises "
            "B \N{MULTIPLICATION SIGN} false positives + false negatives in training (Borisov et al. 2021, Fig. 2)."
        )
        yield from draw.balance(caption + context.dagger, found[~found.model.isin(CONTROLS)], context.looks)


def agreement(context: Context) -> Iterator[Block]:
    if (found := context.run["agreement"]).empty:
        return
    a, b = (found[side].str.replace(r"^(flowps|untrimmed)_", "", regex=True) for side in ("model_a", "model_b"))
    pairs = [" and ".join(sorted(pair)) for pair in zip(a, b, strict=True)]
    found = found.assign(pair=pairs).drop_duplicates(["drug", "flowps", "pair"])
    items = [
        scores.panel([name.capitalize(), "with FloWPS" if trimmed else "without FloWPS", drug], rows, name, by="pair")
        for drug, own in found.groupby("drug", sort=False)
        for name in ("pearson", "spearman")
        for trimmed, rows in own.groupby("flowps")
    ]
    caption = (
        "How far two learners agree on which genes matter (Borisov et al. 2021, Table 3). Trimming zeroes the same "
        "genes for every learner, which by itself raises their agreement: more of it under FloWPS is no sign of a "
        "better model. The importances of bnb and ridge never see the labels."
    )
    looks = {pair: Look(pair, INK) for pair in pairs}
    yield from scores.intervals("agreement", caption, items, looks, "Correlation of importances, with 95% interval", 0)


def audit(context: Context) -> Iterator[Block]:
    if (found := context.run["audit"]).empty:
        return
    shown = {name: title for name, title in AUDITED.items() if name in found}
    items = [
        scores.panel([title, drug], rows, name)
        for drug, rows in found.groupby("drug", sort=False)
        for name, title in shown.items()
    ]
    caption = "The leakage audit. Only “Honest” is a result."
    if "auc_leaky" in found:
        caption += (
            " “Leaky” chose its genes on all samples, test samples included. What that reaches on shuffled labels, "
            "where there is nothing to learn, is the leak alone."
        )
    if "auc_shuffled" in found:
        caption += " “Honest, shuffled” shows the middle 95% of the permutations."
    looks = context.looks
    yield from scores.intervals("audit", caption + context.dagger, items, looks, context.axis("auc"), 0.5)
    if "p_value" in found:
        found = found.assign(p_holm=found.groupby("drug").p_value.transform(lambda p: holm(p.to_numpy())))
    columns = NAMES | shown | {"permutations": "Permutations", "p_value": "Permutation p", "p_holm": "Holm p"}
    yield table("AUC in the audit.", found, columns, looks, file="audit.csv", folded=len(found) > 15)
