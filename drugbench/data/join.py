"""Joining responses, expression and annotations by sample, with an account of every sample left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from drugbench.data import annotations, expression
from drugbench.data.expression import Features
from drugbench.data.inputs import Inputs
from drugbench.data.layouts import Responses
from drugbench.data.matrix import Matrix
from drugbench.data.responses import name_drugs, read_responses
from drugbench.data.samples import IdTable, Matching, Names, ccle_tissue, match_samples, sample_hits
from drugbench.data.settings import DataSettings
from drugbench.data.study import UNNAMED
from drugbench.data.tables import file_name, find_column
from drugbench.errors import InputError, examples


@dataclass(frozen=True, kw_only=True)
class ResponseFile:
    """A response table, once read. The defaults describe a cohort that has none."""

    file: str = ""
    responses: Responses = field(default_factory=lambda: Responses(values=pd.DataFrame(columns=[UNNAMED])))
    facts: pd.DataFrame = field(default_factory=pd.DataFrame)
    names: Names = field(default_factory=dict)
    """Every sample in the file, with each name that the file gives it."""
    filtered: frozenset[str] = frozenset()
    conditions_met: frozenset[str] = frozenset()
    """The conditions of `where` that name this table's columns, and so have been applied to its rows."""
    guesses: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Joined:
    names: Names
    """The samples to use, sorted, each with all of its names."""
    expression_ids: list[str]
    annotations: pd.DataFrame
    """A row for each sample that passes `where`, with or without expression."""
    matching: pd.DataFrame


def read_response_file(table: pd.DataFrame, matrix: Matrix, ids: IdTable | None, inputs: Inputs) -> ResponseFile:
    settings = inputs.settings
    either_axis = {name: (name,) for names in (matrix.columns, *matrix.labels.values()) for name in names}
    table, sample, guesses = annotations.rows_of_samples(table, sample_hits(either_axis, ids), settings)
    # Rows are chosen before they are merged: a patient may have one for each drug or visit.
    conditions = {name: values for name, values in settings.where.items() if find_column(table, name)}
    chosen = table[annotations.passes(table, conditions)]
    responses = read_responses(chosen, sample, settings)
    if settings.drug_names:
        responses = name_drugs(responses, inputs.table(settings.drug_names, "drug_names"))
    facts = annotations.per_sample(chosen, sample, responses.descriptions)
    if find_column(table, "CCLE Cell Line Name") and not find_column(facts, "tissue"):
        facts["site_primary"] = [tissue and tissue.lower() for tissue in map(ccle_tissue, facts.index)]
    filtered = frozenset(table[sample]) - frozenset(chosen[sample])
    return ResponseFile(
        file=file_name(table),
        responses=responses,
        facts=facts,
        names=annotations.other_names(facts) | {name: (name,) for name in sorted(filtered)},
        filtered=filtered,
        conditions_met=frozenset(conditions),
        guesses=guesses + responses.guesses,
    )


def matched_features(matrix: Matrix, names: Names, ids: IdTable | None, origin: str) -> tuple[Features, Matching]:
    """Orient a matrix by where these samples are, and pair them with its own."""
    features = expression.orient(matrix, samples=sample_hits(names, ids))
    matching = match_samples(names, features.samples if features else [], ids)
    if features and (matching.partner or not names):
        return features, matching
    if not names:
        raise expression.unknown_orientation(matrix)
    rows = next(iter(matrix.labels.values()))
    theirs = f"rows such as {examples(rows[:3])} and columns such as {examples(matrix.columns[:3])}"
    raise InputError(
        f"none of the {len(names)} samples in {origin} is in {matrix.file}.",
        f"{origin} has names such as {examples(list(names)[:3])}; "
        f"{matrix.file} has {examples(features.samples[:3]) if features else theirs}.",
        "Add `ids: depmap-models` under `data:` to translate between cell lines' ids, or `ids:` with your own table.",
    )


def _describe(names: Names, response: ResponseFile, ids: IdTable | None, inputs: Inputs) -> pd.DataFrame:
    """Annotations from the user's table, the response table, GEO's sample table and the id table, in that order."""
    settings: DataSettings = inputs.settings
    sources = [response.facts]
    if settings.annotations:
        sources.insert(0, annotations.facts_for(inputs.table(settings.annotations, "annotations"), names, ids))
    if (deposited := inputs.deposited_annotations()) is not None:
        sources.append(annotations.facts_for(deposited, names, ids))
    if ids:
        sources.append(ids.facts_for(names))
    return annotations.combine(sources, names, settings)


def _account(
    response: ResponseFile, features: Features, matching: Matching, used: Names, left_out: Mapping[str, str]
) -> pd.DataFrame:
    def reason(name: str, otherwise: str) -> str:
        unmatched = "its name fits more than one sample" if name in matching.ambiguous else otherwise
        return left_out.get(name) or matching.how.get(name, unmatched)

    unpaired = {*features.samples} - {*matching.partner.values(), *response.names}
    rows = [(name, matching.partner.get(name, ""), reason(name, "no expression")) for name in response.names]
    rows += [(name, name, reason(name, "no response")) for name in unpaired]
    table = pd.DataFrame(sorted(rows), columns=["sample", "expression_id", "reason"])
    table.insert(2, "used", table["sample"].isin(list(used)))
    return table


def join(
    response: ResponseFile, features: Features, matching: Matching, ids: IdTable | None, inputs: Inputs, *, cohort: bool
) -> Joined:
    expression_id = dict(matching.partner)
    if cohort and not response.conditions_met:  # A sample without a row meets no condition on that table.
        unpaired = {*features.samples} - {*expression_id.values(), *response.names}
        expression_id |= {name: name for name in unpaired}
    everyone = {
        sample: tuple(dict.fromkeys((*response.names.get(sample, ()), expression_id.get(sample, sample))))
        for sample in sorted({*response.names, *expression_id} - response.filtered)
    }
    described = _describe(everyone, response, ids, inputs)
    conditions = {name: values for name, values in inputs.settings.where.items() if name not in response.conditions_met}
    described = described[annotations.passes(described, conditions)]

    measured = set(expression.measured_samples(features))
    left_out = {sample: "every value is missing" for sample, name in expression_id.items() if name not in measured}
    left_out |= dict.fromkeys(response.filtered | (everyone.keys() - {*described.index}), "left out by `where`")
    used = {sample: names for sample, names in everyone.items() if sample in expression_id and sample not in left_out}
    if not used:
        raise InputError(f"none of the chosen samples has values in {features.file}.", "Check it, and `data.where`.")
    return Joined(
        names=used,
        expression_ids=[expression_id[sample] for sample in used],
        annotations=described,
        matching=_account(response, features, matching, used, left_out),
    )


def matching_guesses(matching: pd.DataFrame) -> list[str]:
    groups = matching[matching["reason"] != "same name"].groupby(["used", "reason"])["sample"]
    return [
        f"{'Kept' if used else 'Left out'} {len(samples)} samples ({reason}): {examples(samples, 3)}."
        for (used, reason), samples in groups
    ]
