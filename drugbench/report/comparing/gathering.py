"""Find the contests in some runs. Runs meet in a contest only where their samples, labels and folds are the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from drugbench.evaluation.cohort import per_patient
from drugbench.labels.classes import CLASS_NAMES
from drugbench.report.comparing.chance import FIXED, chance_levels
from drugbench.report.comparing.contests import COHORT, CROSSVAL, Across, Contest, Folds, Patients
from drugbench.report.runs import CONTROLS, Run
from drugbench.report.words import listed

FEWEST_ACROSS = 6
"""With fewer drugs or cohorts, no result of Wilcoxon's test is significant."""


def _sources(drug: str, checksums: dict[str, str]) -> set[Any]:
    return {(drug, checksums[name]) for name in ("expression", "response") if name in checksums}


def _marks(run: Run, summary: pd.DataFrame) -> dict[str, Any]:
    return {
        "runs": [run.name],
        "incomplete": set(summary.model[~summary.complete]),
        "sees_test": set(summary.model[summary.sees_test_expression]),
    }


def _cross_validations(run: Run, metric: str) -> Iterator[Contest]:
    if run["folds"].empty or run["folds"][metric].isna().all():
        return
    folds = run["folds"].assign(value=run["folds"][metric], chance=chance_levels(run, metric)).dropna(subset="value")
    summaries = dict(list(run["summary"].groupby("drug")))
    for drug, rows in folds.groupby("drug", sort=False):
        summary = summaries[drug]
        wide = rows.pivot(index=["repeat", "fold", "partition"], columns="model", values=["value", "chance"])
        # The blocks of an unfinished leave-one-out do not hold the same samples for every model.
        usable = summary[summary.model.isin(rows.model) & (summary.complete | (not run.leaves_one_out))]
        values, chance = (wide[name][usable.model.tolist()] for name in ("value", "chance"))
        if run.leaves_one_out:  # Its figure is that of the pooled predictions; the blocks give only the spread.
            values = values - values.mean() + usable[metric].to_numpy()
        if len(usable):
            yield Folds(
                scope=drug,
                design=CROSSVAL,
                metric=metric,
                values=values,
                chance=chance,
                drug=drug,
                sources=_sources(drug, run.manifest["checksums"]),
                **_marks(run, summary),
            )


def patient_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """From one drug's rows of a cohort: a row for each patient with a class, and a column for each model."""
    classed = predictions.assign(label=predictions.label.map(CLASS_NAMES.index)).query("label <= 1")
    scores = {
        model: per_patient(rows).set_index(["patient", "label"]).score
        for model, rows in classed.groupby("model", sort=False)
    }
    return pd.DataFrame(scores, dtype=float).sort_index()


def _cohorts(run: Run) -> Iterator[Contest]:
    predictions = run.at_full_size("test_predictions")
    if predictions.empty:
        return
    summaries = dict(list(run.at_full_size("test_summary").groupby(["cohort", "drug"])))
    for (cohort, drug), rows in predictions.groupby(["cohort", "drug"], sort=False):
        if summaries[cohort, drug].auc.notna().any():
            scores = patient_scores(rows)
            yield Patients(
                scope=f"{drug} in {cohort}",
                design=COHORT,
                metric="auc",
                values=scores,
                chance=scores * 0 + FIXED["auc"],
                drug=drug,
                cohort=cohort,
                sources=_sources(drug, run.manifest["cohorts"][cohort]["checksums"]),
                **_marks(run, summaries[cohort, drug]),
            )


def _meet(first: Contest, second: Contest) -> bool:
    if first.runs == second.runs:
        return False
    if isinstance(first, Patients):
        return first.values.index.equals(second.values.index) and bool(first.sources & second.sources)
    return bool(first.values.index.isin(second.values.index).any())


def _namesakes(group: list[Contest]) -> Iterator[str]:
    """Names that stand for different results in two runs."""
    for first, second in combinations(group, 2):
        ours, theirs = first.values.align(second.values, join="inner")
        yield from ours.columns[(ours - theirs).abs().max() > 1e-7]


def _renamed(contest: Contest, clashing: set[str]) -> Contest:
    names = {model: f"{model} ({contest.runs[0]})" for model in clashing}
    return replace(
        contest,
        values=contest.values.rename(columns=names),
        chance=contest.chance.rename(columns=names),
        incomplete={names.get(model, model) for model in contest.incomplete},
        sees_test={names.get(model, model) for model in contest.sees_test},
    )


def _merged(group: list[Contest]) -> Contest:
    """One contest of several runs. A model that two of them hold is taken from the one with more of it."""
    if len(group) == 1:
        return group[0]
    holder: dict[str, Contest] = {}
    for contest in group:
        for model, count in contest.values.count().items():
            if model not in holder or count > holder[model].values[model].count():
                holder[model] = contest
    values, chance = (
        pd.concat([getattr(contest, name)[model] for model, contest in holder.items()], axis=1).sort_index()
        for name in ("values", "chance")
    )
    incomplete = {model for contest in group for model in contest.incomplete if holder.get(model, contest) is contest}
    return replace(
        group[0],
        values=values,
        chance=chance,
        runs=[run for contest in group for run in contest.runs],
        incomplete=incomplete,
        sees_test=set().union(*(contest.sees_test for contest in group)),
        sources=set().union(*(contest.sources for contest in group)),
    )


def gather(runs: Sequence[Run], metric: str) -> list[Contest]:
    """A contest for each cross-validated drug, then one for each drug and test cohort, always by AUC."""
    found = [contest for run in runs for contest in _cross_validations(run, metric)]
    found += [contest for run in runs for contest in _cohorts(run)]
    by_drug: dict[tuple[str, str], list[list[Contest]]] = defaultdict(list)
    for contest in found:
        groups = by_drug[contest.design, contest.drug]
        if group := next((group for group in groups if all(_meet(contest, other) for other in group)), None):
            group.append(contest)
        else:
            groups.append([contest])
    groups = [group for own in by_drug.values() for group in own]
    clashing = {name for group in groups for name in _namesakes(group)}
    # Controls keep their names, and so their roles: the first run's stands.
    merged = [_merged([_renamed(contest, clashing - set(CONTROLS)) for contest in group]) for group in groups]
    return _told_apart(merged)


def _told_apart(contests: list[Contest]) -> list[Contest]:
    times = Counter(contest.scope for contest in contests)
    return [
        replace(one, scope=f"{one.scope} ({listed(one.runs)})") if times[one.scope] > 1 else one for one in contests
    ]


def independent_sets(contests: Sequence[Contest]) -> list[list[Contest]]:
    """Sort contests by design, so that no set counts the same drug on the same data twice. A run's stay together."""
    batches = defaultdict(list)
    for contest in contests:
        batches[contest.design, contest.cohort, *contest.runs].append(contest)
    sets: list[list[Contest]] = []
    for batch in batches.values():
        sources = set().union(*(contest.sources for contest in batch))
        for members in sets:
            if members[0].design == batch[0].design and not any(sources & one.sources for one in members):
                members += batch
                break
        else:
            sets.append(batch)
    return sets


def _largest_block(means: pd.DataFrame) -> pd.DataFrame:
    """The most figures of real models that can be kept when every model must have every row."""
    known = means.notna()
    candidates = [known.all(axis=1), *(known[model] for model in known)]
    blocks = [means[rows].dropna(axis=1) for rows in candidates if rows.sum() >= FEWEST_ACROSS]
    return max(
        blocks,
        key=lambda block: (len(block) * np.count_nonzero(~block.columns.isin(CONTROLS)), block.size),
        default=pd.DataFrame(),
    )


def across(members: Sequence[Contest], *, name_runs: bool) -> Across | None:
    """The contest over a set of drugs or cohorts, if there are enough."""
    by_scope = {contest.scope: contest for contest in members}
    means = _largest_block(pd.DataFrame({scope: one.level.mean() for scope, one in by_scope.items()}).T)
    if means.empty:
        return None
    used = [by_scope[scope] for scope in means.index]
    chance = pd.DataFrame({one.scope: one.chance.where(one.values.notna()).mean() for one in used}).T
    runs = list(dict.fromkeys(run for one in used for run in one.runs))
    drugs, design = len({one.drug for one in used}), used[0].design
    noun = "drugs" if drugs == len(used) else "data sets"
    where = " on test cohorts" * (design == COHORT) + f" ({listed(runs)})" * name_runs
    return Across(
        scope=f"across {len(used)} {noun}{where}",
        design=design,
        metric=used[0].metric,
        values=means,
        chance=chance[means.columns],
        runs=runs,
        incomplete=set().union(*(one.incomplete for one in used)),
        sees_test=set().union(*(one.sees_test for one in used)),
    )
