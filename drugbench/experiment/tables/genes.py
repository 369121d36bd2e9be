"""The tables about genes: which were chosen, how stably, and what they did."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from drugbench.evaluation.intervals import rate_interval
from drugbench.evaluation.metrics import pearson, spearman
from drugbench.experiment.tables.series import Place, Results, Series, estimate_columns
from drugbench.experiment.tasks import Kind
from drugbench.labels.classes import CLASS_NAMES, has_class


def _selecting(results: Results) -> list[Series]:
    return [series for series in results.of(Kind.CV) if series.done and len(series.done[0][1].genes)]


def _success_rates(series: Series, member: np.ndarray) -> pd.DataFrame:
    """The share of test samples in which a gene sided with the true class, over the folds that selected it."""
    results = [result for _, result in series.done]
    hits = np.bincount(member, np.concatenate([result.details["successes"] for result in results]))
    sizes = [has_class(result.scored["label"][0]).sum() for result in results]
    trials = np.bincount(member, np.repeat(sizes, [len(result.genes) for result in results]))
    # Repeats score the same samples again, so the interval counts each sample at most once.
    distinct = np.minimum(trials, series.n)
    return pd.DataFrame(
        rate_interval(np.array([hit / trial * n]), np.array([n])).columns("success_rate") if trial else {}
        for hit, trial, n in zip(hits, trials, distinct, strict=True)
    )


def genes(results: Results) -> pd.DataFrame:
    names, tables = np.array(results.context["genes"], dtype=object), []
    for series in _selecting(results):
        chosen, member = np.unique(np.concatenate([result.genes for _, result in series.done]), return_inverse=True)
        times = np.bincount(member)
        table = pd.DataFrame({**series.names, "gene": names[chosen], "selected": times / len(series.done)})
        if "importance" in series.done[0][1].details:
            importance = np.concatenate([result.details["importance"] for _, result in series.done])
            table["importance"] = np.bincount(member, importance) / times
        if "successes" in series.done[0][1].details:
            table = table.join(_success_rates(series, member))
            if counts := results.context.get("publications", {}).get(series.drug):
                table["publications"] = table.gene.map(counts)
        tables.append(table.sort_values("selected", ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def stability(results: Results) -> pd.DataFrame:
    """The Jaccard overlap between the genes of a fold and those of the other folds of its repeat."""
    rows = []
    for series in _selecting(results):
        by_repeat: dict[int, dict[int, set[int]]] = defaultdict(dict)
        for (repeat, block), members in series.blocks.items():
            by_repeat[repeat][block] = set(members[0].genes.tolist())
        overlap = {
            (repeat, block): sum(_jaccard(own, other) for other in sets.values() if other is not own) / (len(sets) - 1)
            for repeat, sets in by_repeat.items()
            for block, own in sets.items()
            if len(sets) > 1
        }
        times = np.unique(np.concatenate([result.genes for _, result in series.done]), return_counts=True)[1]
        counts = {
            "genes_per_fold": times.sum() / len(series.done),
            "genes_ever": len(times),
            "genes_always": (times == len(series.done)).sum(),
        }
        rows.append({**series.names} | estimate_columns("jaccard", overlap, (0, 1)) | counts)
    return pd.DataFrame(rows)


def _jaccard(first: set[int], second: set[int]) -> float:
    common = len(first & second)
    return common / (len(first) + len(second) - common)


def _importances(series: Series) -> dict[Place, pd.Series]:
    """Each block's mean importance, by gene."""
    return {
        place: pd.concat(pd.Series(r.details["importance"], r.genes) for r in members).groupby(level=0).mean()
        for place, members in series.blocks.items()
    }


def agreement(results: Results) -> pd.DataFrame:
    """How far two learners agree on which genes matter, with and without FloWPS (Borisov et al. 2021, Table 3)."""
    families = defaultdict(list)
    for series in _selecting(results):
        if "importance" in series.done[0][1].details:
            trimmed = results.models[series.model]["model"].startswith("flowps_")
            families[series.drug, trimmed].append((series.model, _importances(series)))
    rows = []
    for (drug, trimmed), members in families.items():
        for (first, ours), (second, theirs) in combinations(members, 2):
            pairs = {place: ours[place].align(theirs[place], join="inner") for place in ours if place in theirs}
            row = {"drug": drug, "flowps": trimmed, "model_a": first, "model_b": second}
            for correlate in (pearson, spearman):
                values = {place: correlate(a.to_numpy(), b.to_numpy()) for place, (a, b) in pairs.items() if len(a) > 2}
                row |= estimate_columns(correlate.__name__, values, (-1, 1))
            rows.append(row)
    return pd.DataFrame(rows)


def edges(results: Results) -> pd.DataFrame:
    """The two class networks of NBC, trained on every line."""
    rows = []
    for series in results.of(Kind.NETWORK):
        for _, result in series.done:
            names = [results.context["genes"][gene] for gene in result.genes]
            rows += [
                {**series.names, "class": label, "gene_a": names[int(a)], "gene_b": names[int(b)], "correlation": r}
                for label, network in zip(CLASS_NAMES, result.details["edges"], strict=False)
                for a, b, r in network
            ]
    return pd.DataFrame(rows)
