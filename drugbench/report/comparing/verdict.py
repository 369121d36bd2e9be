"""The tests, in plain words."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from drugbench.report.comparing.contests import COHORT, LOWER_IS_BETTER, Across, Contest
from drugbench.report.runs import CHANCE, CONTROLS, TISSUE, Run
from drugbench.report.words import METRICS, capital, counted, interval, listed, number, p_phrase, printable

MOST_FINDINGS = 15


class Finding(NamedTuple):
    heading: str
    sentences: list[str]


class Verdict(NamedTuple):
    warnings: list[str]
    """What has to be known first: that results are missing, or were not paired."""
    findings: list[Finding]
    notes: list[str]

    @property
    def sentences(self) -> list[str]:
        findings = (f"{heading}: {' '.join(sentences)}" for heading, sentences in self.findings)
        return [*self.warnings, *findings, *self.notes]

    def __str__(self) -> str:
        findings = ("\n  ".join([f"{heading}:", *sentences]) for heading, sentences in self.findings)
        text = "\n\n".join(filter(None, ["\n".join(self.warnings), *findings, "\n".join(self.notes)]))
        return "\n".join(map(printable, text.split("\n")))


def _say(names: Sequence[str], one: str, several: str) -> Iterator[str]:
    if names:
        yield f"{listed(names, 30)} {one if len(names) == 1 else several}."


def _outcomes(pairwise: pd.DataFrame, model: str, others: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """The others that beat this model, those that cannot be told from it, and those that it beats."""
    own = pairwise[(pairwise.model_a == model) | (pairwise.model_b == model)]
    better = dict(zip(own.model_a.where(own.model_a != model, own.model_b), own.better, strict=True))
    return (
        [other for other in others if better.get(other) == other],
        [other for other in others if better.get(other) == ""],
        [other for other in others if better.get(other) == model],
    )


def _against(contest: Contest, control: str, name: str, real: Sequence[str]) -> Iterator[str]:
    above, level, below = _outcomes(contest.pairwise, control, real)
    if len(real) > 1 and len(above) == len(real):
        yield f"Every model beats {name}."
    elif len(real) > 1 and level and not above:
        yield f"No model is shown to beat {name}."
    elif above and level:
        others = f"{listed(level, 30)} {'is' if len(level) == 1 else 'are'} not shown to"
        yield from _say(above, f"beats {name}; {others}", f"beat {name}; {others}")
    else:
        yield from _say(above, f"beats {name}", f"beat {name}")
        yield from _say(level, f"is not shown to beat {name}", f"are not shown to beat {name}")
    yield from _say(below, f"does worse than {name}", f"do worse than {name}")


def _figure(contest: Contest, model: str) -> str:
    row = contest.ranking.set_index("model").loc[model]
    figure = f"{METRICS[contest.metric]} {number(row['mean'])} {interval(row.low, row.high)}".rstrip()
    return f"mean {figure}" if isinstance(contest, Across) else figure


def _lead(contest: Contest, real: Sequence[str], *, tested: bool) -> Iterator[str]:
    leader, *rest = real
    above, level, below = _outcomes(contest.pairwise, leader, rest)
    ranks = contest.ranking.set_index("model")["rank"]
    tied = [model for model in real if ranks[model] == ranks[leader]]
    if not rest:
        yield f"{leader} has {_figure(contest, leader)}."
    elif len(tied) > 1:
        yield f"{listed(tied, 30)} share first place, with {_figure(contest, leader)}."
    else:
        # A model leads only if it is shown to be ahead of something. Otherwise it merely came first.
        leads = below and not _outcomes(contest.pairwise, CHANCE, [leader])[1]
        yield f"{leader} {'leads' if leads else 'comes first'}, with {_figure(contest, leader)}."
    if not tested:
        return
    it = leader if len(tied) > 1 else "it"
    if len(rest) > 3 and len(level) == len(rest):
        yield f"None of the other {len(rest)} models can be told from {it}."
    else:
        yield from _say(level, f"cannot be told from {it}", f"cannot be told from {it}")
    yield from _say(below, f"is worse than {it}", f"are worse than {it}")
    yield from _say(above, f"beats {it} head to head", f"beat {it} head to head")


def _sentences(contest: Contest) -> Iterator[str]:
    ranking = contest.ranking.dropna(subset="rank")
    real = [model for model in ranking.model if model not in CONTROLS]
    if not real:
        yield "No model but the controls has results."
        return
    if len(contest.pairwise) and contest.pairwise.p.isna().all():
        yield f"There are too few {contest.unit} for a test."
        return
    powerless = contest.powerless if isinstance(contest, Across) else []
    yield from _lead(contest, real, tested="models" not in powerless)
    if "chance" not in powerless:
        yield from _against(contest, CHANCE, "chance", real)
    if TISSUE in contest.level and "tissue" not in powerless:
        yield from _against(contest, TISSUE, f"tissue alone ({_figure(contest, TISSUE)})", real)
    unranked = [model for model in contest.values if model not in contest.level]
    yield from _say(unranked, "lacks some folds and is not ranked", "lack some folds and are not ranked")


def _overview(overall: Across, members: Sequence[Contest]) -> Iterator[str]:
    """What only a contest across drugs has to add."""
    used = [one for one in members if one.scope in overall.values.index]
    leader = next((model for model in overall.ranking.model if model not in CONTROLS), None)
    if leader and not overall.powerless and overall.chance[leader].notna().any():
        beaten = sum(one.beats_chance(leader) for one in used)
        yield f"Taken one by one, {leader} is shown to beat chance in {beaten} of the {len(used)}."
    if overall.friedman:
        controls = ", controls included," * any(model in CONTROLS for model in overall.values)
        yield f"Friedman's test of equal ranks{controls} gives {p_phrase(overall.friedman.p)}."
    missing = list(dict.fromkeys(model for one in members for model in one.values if model not in overall.values))
    yield from _say(missing, "lacks results for some, and is left out", "lack results for some, and are left out")
    if unused := [one.scope for one in members if one not in used]:
        yield f"Left out for lack of some model's results: {listed(unused)}."
    if overall.powerless:
        rivals = listed(
            {"models": "each other", "tissue": "tissue alone"}.get(name, name) for name in overall.powerless
        )
        yield f"{len(used)} are too few to test this many models against {rivals}, so a verdict on each follows."


def _findings(members: Sequence[Contest], overall: Across | None) -> Iterator[Finding]:
    if overall:
        yield Finding(capital(overall.scope), [*_sentences(overall), *_overview(overall, members)])
    for contest in members:
        if not overall or overall.powerless or contest.scope not in overall.values.index:
            yield Finding(contest.scope, list(_sentences(contest)))


def _warnings(runs: Sequence[Run], contests: Sequence[Contest]) -> Iterator[str]:
    for run in runs:
        planned, done, failed = (sum(stage[part] for stage in run.progress.values()) for part in range(3))
        name = f"The run {run.name}" if len(runs) > 1 else "This run"
        if done + failed < planned:
            yield f"{name} is unfinished: {done:,} of {planned:,} tasks are done, and the verdict may change."
        if failed:
            models = (model for table in ("failures", "fit_failures") for model in run[table].get("model", ()))
            yield f"{name} has {counted(failed, 'failed task')}, of {listed(dict.fromkeys(models))}."
    if incomplete := sorted({model for contest in contests for model in contest.incomplete}):
        if {model for contest in contests for model in contest.values} <= set(incomplete):
            yield "Every model is incomplete. They are compared only on the results that they share."
        else:
            yield f"Incomplete, and compared only on what they share with the others: {listed(incomplete)}."
    apart = [
        contest
        for first, second in combinations(contests, 2)
        if (first.design, first.drug) == (second.design, second.drug) and not set(first.runs) & set(second.runs)
        for contest in (first, second)
    ]
    if apart:
        names = listed(dict.fromkeys("+".join(contest.runs) for contest in apart))
        drugs = listed(dict.fromkeys(contest.drug for contest in apart), 3)
        yield f"Not paired, since their samples, labels or folds differ: {names}, for {drugs}."


def _notes(runs: Sequence[Run], contests: Sequence[Contest], metric: str, *, pooled: bool) -> Iterator[str]:
    if not contests:
        return
    name = METRICS[metric]
    yield (
        "Brackets hold 95% intervals, each taken alone. The tests are stricter: two-sided at 5%, with Holm's "
        "adjustment for the number of comparisons under each heading."
    )
    yield "Models that cannot be told apart are not thereby equal: these data may be too few to show a difference."
    if pooled:
        yield "Drugs that share samples are not fully independent, so tests across them are somewhat optimistic."
    if metric != "auc" and any(contest.design == COHORT for contest in contests):
        yield f"Test cohorts are compared by AUC, since DeLong's test does not apply to {name}."
    if metric in LOWER_IS_BETTER and any(contest.metric == metric for contest in contests):
        yield f"A lower {name} is better."
    if any(contest.chance.isna().all(axis=None) for contest in contests):
        yield f"Guessing has no typical {name}, so no model is tested against chance."
    scored = [run["summary"][run["summary"].folds_scored > 0] for run in runs if len(run["summary"])]
    lacking = (model for table in scored for model in table.model[table[metric].isna()] if model not in CONTROLS)
    yield from _say(list(dict.fromkeys(lacking)), f"has no {name}", f"have no {name}")
    sees = list(dict.fromkeys(model for one in contests for model in one.values if model in one.sees_test))
    yield from _say(
        sees, *(f"{verb} the test samples' expression, though never their response" for verb in ("sees", "see"))
    )
    if any(run.simulated for run in runs):
        yield "The data are simulated, and say nothing about any real drug."


def verdict(runs: Sequence[Run], sets: Sequence[tuple[list[Contest], Across | None]], metric: str) -> Verdict:
    contests = [contest for members, _ in sets for contest in members]
    findings = [finding for members, overall in sets for finding in _findings(members, overall)]
    notes = list(_notes(runs, contests, metric, pooled=any(overall for _, overall in sets)))
    if len(findings) > MOST_FINDINGS:
        notes.insert(0, f"{len(findings) - MOST_FINDINGS} more are in ranking.csv and pairwise.csv.")
    warnings = list(_warnings(runs, contests))
    if not contests:
        warnings.append(f"There is nothing to compare: no model has enough results to give its {METRICS[metric]}.")
    return Verdict(warnings, findings[:MOST_FINDINGS], notes)
