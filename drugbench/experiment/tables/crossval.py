"""The tables of cross-validation."""

from statistics import mode

import numpy as np
import pandas as pd

from drugbench.evaluation.metrics import RANGES
from drugbench.experiment.tables.series import Results, Series, joined
from drugbench.experiment.tasks import Kind, Result, Split
from drugbench.labels.classes import CLASS_NAMES

HEADLINE = ("bac", "mcc", "auc")


def _by_sample(results: Results, parts: list[tuple[dict[str, str | int], Result]]) -> tuple[pd.DataFrame, np.ndarray]:
    """A row for each scored sample, after the columns that name its result. Millions of rows stay small this way."""
    heads = pd.DataFrame([head for head, _ in parts]).astype("category")
    scored = joined(result for _, result in parts)
    table = heads.take(np.repeat(np.arange(len(parts)), [result.scored.shape[1] for _, result in parts]))
    table = table.astype({"repeat": "int32", "fold": "int32"}).reset_index(drop=True)
    return table.assign(sample=pd.Categorical.from_codes(scored["row"], results.context["samples"])), scored


def predictions(results: Results) -> pd.DataFrame:
    parts = [
        ({**series.names, "repeat": repeat, "fold": block}, result)
        for series in results.of(Kind.CV)
        for (repeat, block), members in series.blocks.items()
        for result in members
    ]
    if not parts:
        return pd.DataFrame()
    table, scored = _by_sample(results, parts)  # type: ignore[arg-type]
    label, predicted = (pd.Categorical.from_codes(scored[name], CLASS_NAMES) for name in ("label", "call"))
    return table.assign(label=label, score=scored["score"], predicted=predicted)


def splits(results: Results) -> pd.DataFrame:
    """The test fold of each sample, for other tools to use."""
    by_split: dict[Split, Result] = {split: result for series in results.of(Kind.CV) for split, result in series.done}
    parts = [({"drug": s.drug, "repeat": s.repeat, "fold": s.fold}, result) for s, result in sorted(by_split.items())]
    return _by_sample(results, parts)[0] if parts else pd.DataFrame()  # type: ignore[arg-type]


def folds(results: Results) -> pd.DataFrame:
    rows = []
    for series in results.of(Kind.CV):
        for (repeat, block), found in series.by_block().items():
            members = series.blocks[repeat, block]
            first = members[0]
            row = {**series.names, "repeat": repeat, "fold": block} | dict.fromkeys(RANGES, np.nan) | found
            row["parameters"] = mode(results.parameters(series.model, result) for result in members)
            row["n_train_used"] = first.details.get("n_train")
            row["n_test"] = sum(result.scored.shape[1] for result in members)
            row["empty_windows"] = sum(result.details.get("empty_windows", 0) for result in members)
            row["partition"] = first.details["partition"]
            if tissues := results.context["fold_tissues"].get(series.drug):
                row["tissue"] = tissues[block - 1]
            rows.append(row)
    return pd.DataFrame(rows)


def summary(results: Results) -> pd.DataFrame:
    rows = []
    for series in results.of(Kind.CV):
        scored = sum("auc" in found for found in series.by_block().values())
        counts = {
            "folds_scored": scored,
            "folds_one_class": len(series.blocks) - scored,
            "tasks_missing": series.planned - len(series.done),
            "complete": series.complete,
            "sees_test_expression": results.models[series.model]["sees_cohort"],
        }
        rows.append({**series.names, "n": series.n} | series.summary(RANGES) | counts)
    return pd.DataFrame(rows)


def balance(results: Results) -> pd.DataFrame:
    """Sensitivity and specificity at each balance factor's threshold (Borisov et al. 2021, Fig. 2)."""
    rows = []
    for series in results.of(Kind.CV):
        thresholds = [found for _, result in series.done if (found := result.details.get("thresholds"))]
        for index, factor in enumerate(results.context["balance_factors"] if thresholds else ()):
            typical = np.quantile([found[index] for found in thresholds], 0.5, method="lower")
            figures = series.summary(("sensitivity", "specificity", "bac"), variant=index + 1)
            rows.append({**series.names, "balance_factor": factor, "threshold": typical} | figures)
    return pd.DataFrame(rows)


def sweep(results: Results) -> pd.DataFrame:
    """Each grid point without tuning (Kim et al. 2016, Figs. 6 and 7)."""
    return pd.DataFrame(
        {**series.names, "parameters": point} | series.summary(HEADLINE, variant) | {"complete": series.complete}
        for series in results.of(Kind.SWEEP)
        for variant, point in enumerate(results.models[series.model]["points"])
    )


def by_tissue(results: Results) -> pd.DataFrame:
    """Each drug within each cancer type (Kim et al. 2016, Table 2 and Fig. 8)."""
    return pd.DataFrame(
        {**series.names, "tissue": series.part, "n": series.n}
        | series.summary(HEADLINE)
        | {"complete": series.complete}
        for series in results.of(Kind.WITHIN_TISSUE)
    )


def _auc_as(name: str, series: Series | None) -> dict[str, float]:
    found = series.summary(["auc"]) if series else {}
    return {f"{name}{ending}": found.get(f"auc{ending}", np.nan) for ending in ("", "_low", "_high")}


def _permutation_test(observed: float, permuted: list[Series]) -> dict[str, float]:
    null = np.array([series.summary(["auc"])["auc"] for series in permuted if series.complete])
    null = null[~np.isnan(null)]
    if not len(null) or np.isnan(observed):
        return {"permutations": 0}
    low, high = np.quantile(null, [0.025, 0.975])
    spread = {"auc_shuffled": null.mean(), "auc_shuffled_low": low, "auc_shuffled_high": high}
    return spread | {"permutations": len(null), "p_value": (1 + (null >= observed - 1e-12).sum()) / (1 + len(null))}


def audit(results: Results) -> pd.DataFrame:
    """The honest AUC beside what leaky gene selection gives, and beside shuffled labels."""
    audited: dict[tuple[str, str], list[Series]] = {(one.drug, one.model): [] for one in results.of(Kind.LEAKY)}
    for series in results.of(Kind.PERMUTATION):
        audited.setdefault((series.drug, series.model), []).append(series)
    rows = []
    for (drug, model), permuted in audited.items():
        figures = _auc_as("auc", results.find(Kind.CV, drug, "", model))
        if results.of(Kind.LEAKY):
            figures |= _auc_as("auc_leaky", results.find(Kind.LEAKY, drug, "", model))
            figures |= _auc_as("auc_leaky_shuffled", results.find(Kind.LEAKY_SHUFFLED, drug, "", model))
        if permuted:
            figures |= _permutation_test(figures["auc"], permuted)
        rows.append({"drug": drug, "model": model} | figures)
    return pd.DataFrame(rows)
