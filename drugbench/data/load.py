"""The ways in: a whole Study, or an expression matrix or a view alone."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from drugbench.data import annotations, expression
from drugbench.data.expression import Features, Hits
from drugbench.data.inputs import Inputs
from drugbench.data.matrix import Matrix, read_matrix
from drugbench.data.responses import Responses, name_drugs, read_responses
from drugbench.data.samples import IdTable, Matching, barcode_patient, ccle_tissue, identity, match_samples, spelling
from drugbench.data.settings import DataSettings, Locations, Scale
from drugbench.data.study import UNNAMED, Study
from drugbench.data.tables import file_name, find_column, known_text, require_column
from drugbench.errors import InputError, examples

Names = Mapping[str, Sequence[str]]


def _hits(known: Iterable[str], ids: IdTable | None) -> Hits:
    """A count of the names that may stand for one of these samples."""

    def keys(name: str) -> set[object]:
        return {spelling(name) or None, barcode_patient(name), ids.row(name) if ids else None} - {None}

    all_keys = {key for name in known for key in keys(name)}
    return lambda names: sum(not all_keys.isdisjoint(keys(name)) for name in names)


def _samples_in_rows(table: pd.DataFrame, hits: Hits, settings: DataSettings) -> tuple[pd.DataFrame, str]:
    """The table with a row for each sample, turned if need be, and its column of sample names."""
    if table.empty:
        raise InputError(f"{file_name(table)} has a header but no rows.", "Check that it was saved whole.")
    if settings.sample_column:
        return table, require_column(table, settings.sample_column)
    sample = annotations.sample_column(table, hits)
    headings = table.columns[1:]
    if hits(headings) <= max(2 * hits(table[sample].unique()), len(headings) // 10, 2):
        return table, sample
    if not table.iloc[:, 0].is_unique:
        return table, sample
    turned = table.set_index(table.columns[0]).T.rename_axis(index="sample", columns=None).reset_index()
    turned.attrs = table.attrs
    return turned, "sample"


def _read_response(
    table: pd.DataFrame, hits: Hits, settings: DataSettings
) -> tuple[Responses, pd.DataFrame, set[str], annotations.Where]:
    """The responses, the facts beside them, the samples that `where` removed, and its conditions still to apply."""
    table, sample = _samples_in_rows(table, hits, settings)
    nameless = table[sample] == ""
    if nameless.any() and not (table[nameless] != "").sum(axis=1).le(1).all():
        raise InputError(
            f"{file_name(table)}, line {table.index[nameless][0]}: `{sample}` is blank.",
            "Name the sample on every row, or choose another column with `data.sample_column`.",
        )
    table = table[~nameless]
    # Rows are chosen before they are merged: a patient may have one for each drug or visit.
    own = {name: values for name, values in settings.where.items() if find_column(table, name)}
    chosen = table[annotations.passes(table, own)]
    responses = read_responses(chosen, sample, settings)
    facts = annotations.per_sample(chosen, sample, responses.descriptions)
    if find_column(table, "CCLE Cell Line Name") and not find_column(facts, "tissue"):
        facts["site_primary"] = [tissue and tissue.lower() for tissue in map(ccle_tissue, facts.index)]
    rest = {name: values for name, values in settings.where.items() if name not in own}
    return responses, facts, set(table[sample]) - set(chosen[sample]), rest


def _no_match(response: str, samples: Sequence[str], matrix: Matrix, features: Features | None) -> InputError:
    if features:
        theirs = examples(features.samples[:3])
    else:
        theirs = f"the rows {examples(next(iter(matrix.labels.values()))[:3])} and the columns {examples(matrix.columns[:3])}"
    return InputError(
        f"none of the {len(samples)} samples in {response} is in {matrix.file}.",
        f"{response} has names such as {examples(samples[:3])}; {matrix.file} has {theirs}.",
        "Add `ids: depmap-models` under `data:` to translate between cell lines' ids, or `ids:` with your own table.",
    )


def _facts_for(table: pd.DataFrame, names: Names, ids: IdTable | None) -> pd.DataFrame:
    """An annotation table's rows, under the study's names for the samples."""
    hits = _hits((name for aliases in names.values() for name in aliases), ids)
    sample = annotations.sample_column(table, hits)
    facts = annotations.per_sample(table, sample, list(table.columns))
    partner = match_samples(names, facts.index, ids).partner
    if not partner:
        raise InputError(
            f"{file_name(table)} describes none of the samples.",
            f"It has names such as {examples(facts.index[:3])}; the samples are {examples(names, 3)}.",
        )
    return facts.loc[list(partner.values())].set_axis(list(partner))


def _id_facts(ids: IdTable, names: Names) -> pd.DataFrame:
    rows = {sample: row for sample, aliases in names.items() if (row := ids.row(*aliases)) is not None}
    return ids.table.loc[list(rows.values())].set_axis(list(rows)).apply(known_text).dropna(axis=1, how="all")


def _view(path: Path, names: Names, ids: IdTable | None) -> tuple[pd.DataFrame, tuple[str, ...]]:
    matrix = read_matrix(path)
    features = expression.orient(matrix, samples=_hits((name for each in names.values() for name in each), ids))
    if features:
        features = expression.one_column_a_gene(features)
    partner = match_samples(names, features.samples, ids).partner if features else {}
    if not features or not partner:
        raise _no_match("the study", list(names), matrix, features)
    frame = _frame(features).reindex([partner.get(sample) for sample in names]).set_axis(list(names))
    lacking = (f"{matrix.file} lacks {len(names) - len(partner)} of the samples.",) * (len(partner) < len(names))
    return _read_only(frame), features.guesses + lacking


def _frame(features: Features) -> pd.DataFrame:
    return pd.DataFrame(features.values, features.samples, features.names, copy=False)


def _read_only(frame: pd.DataFrame) -> pd.DataFrame:
    values = frame.to_numpy(copy=True)
    values.flags.writeable = False
    return pd.DataFrame(values, frame.index, frame.columns, dtype=values.dtype, copy=False)


def _matching_table(
    matching: Matching, responded: Iterable[str], features: Features, used: pd.Index, left_out: Mapping[str, str]
) -> pd.DataFrame:
    def reason(name: str, otherwise: str) -> str:
        ambiguous = "its name fits more than one sample" if name in matching.ambiguous else otherwise
        return left_out.get(name) or matching.how.get(name, ambiguous)

    paired, responded = set(matching.partner.values()), set(responded)
    rows = [(name, matching.partner.get(name, ""), reason(name, "no expression")) for name in responded]
    rows += [(name, name, reason(name, "no response")) for name in features.samples if name not in paired | responded]
    table = pd.DataFrame(sorted(rows), columns=["sample", "expression_id", "reason"])
    table.insert(2, "used", table["sample"].isin(used))
    return table


def _identities(names: Names, values: np.ndarray, ids: IdTable | None) -> tuple[frozenset[str], ...]:
    """The very same values are the same sample too, whatever it is called."""
    return tuple(
        identity([*aliases, *(ids.names(ids.row(*aliases)) if ids else [])]) | {hashlib.sha1(row).hexdigest()}
        for aliases, row in zip(names.values(), values, strict=True)
    )


def _no_responses() -> Responses:
    return Responses(measure=None, values=pd.DataFrame(columns=[UNNAMED], dtype=object), descriptions=[])


def load_study(settings: DataSettings, locations: Locations, *, cohort: bool = False) -> Study:
    """Read and join the files of a `data:` block.

    A `cohort` keeps the samples that have no response, since harmonisation sees the whole file.
    """
    inputs = Inputs(settings, locations)
    return _study(inputs, cohort=cohort)


def _study(inputs: Inputs, *, cohort: bool) -> Study:
    settings = inputs.settings
    table = inputs.response_table(required=not cohort)
    ids = IdTable(inputs.table("ids", settings.ids)) if settings.ids else None
    matrix = inputs.matrix()

    responses, facts, filtered, where = _no_responses(), pd.DataFrame(), set[str](), dict(settings.where)
    if table is not None:
        axes = [*matrix.columns, *(name for names in matrix.labels.values() for name in names)]
        responses, facts, filtered, rest = _read_response(table, _hits(axes, ids), settings)
        where = dict(rest)
    if settings.drug_names:
        responses = name_drugs(responses, inputs.table("drug_names", settings.drug_names))
    names = annotations.other_names(facts) | {sample: (sample,) for sample in sorted(filtered)}

    oriented = expression.orient(
        matrix, samples=_hits((n for each in names.values() for n in each), ids) if names else None
    )
    if oriented is None:
        raise (
            expression.unknown_orientation(matrix)
            if table is None
            else _no_match(file_name(table), list(names), matrix, None)
        )
    features = expression.one_column_a_gene(expression.to_log_scale(oriented, settings.scale), inputs.probes())
    matching = match_samples(names, features.samples, ids)
    if table is not None and not matching.partner:
        raise _no_match(file_name(table), list(names), matrix, features)
    del matrix, oriented

    expression_id = dict(matching.partner)
    if cohort and len(where) == len(settings.where):  # Without a row, a sample meets no condition on that table.
        paired = set(expression_id.values())
        expression_id |= {name: name for name in features.samples if name not in paired and name not in names}
    everyone = {
        sample: tuple(dict.fromkeys((*names.get(sample, ()), expression_id.get(sample, sample))))
        for sample in sorted((names.keys() | expression_id.keys()) - filtered)
    }
    own_table, deposited = inputs.annotation_tables()
    sources = [_facts_for(own_table, everyone, ids)] if own_table is not None else []
    sources += [facts] + ([_facts_for(deposited, everyone, ids)] if deposited is not None else [])
    sources += [_id_facts(ids, everyone)] if ids else []
    described = annotations.combine(sources, pd.Index(list(everyone)), settings)
    kept = described.index[annotations.passes(described, where)]

    left_out = dict.fromkeys(filtered | (everyone.keys() - set(kept)), "left out by `where`")
    measured = set(expression.measured_samples(features))
    left_out |= {sample: "every value is missing" for sample, name in expression_id.items() if name not in measured}
    samples = pd.Index([sample for sample in kept if sample in expression_id and sample not in left_out])
    if samples.empty:
        raise InputError(f"no sample that passes `data.where` has values in {features.file}.", "Loosen its conditions.")
    report = _matching_table(matching, names, features, samples, left_out)
    features = expression.select(features, [expression_id[sample] for sample in samples], cohort=cohort)
    features.values.flags.writeable = False

    used = {sample: everyone[sample] for sample in samples}
    views = {
        name: _view(inputs.path(f"views.{name}", source, "view"), used, ids) for name, source in settings.views.items()
    }
    responses = _reindexed(responses, kept[kept.isin(responses.values.index) | kept.isin(samples)])
    return Study(
        samples=samples,
        genes=pd.Index(features.names),
        expression=features.values,
        views={name: frame for name, (frame, _) in views.items()},
        measure=responses.measure,
        responses=responses.values,
        capped=responses.capped,
        other_measures=responses.other_measures,
        synonyms=responses.synonyms,
        default_labels=inputs.default_labels,
        annotations=_read_only(described.loc[samples].dropna(axis=1, how="all").astype(object)),
        identities=_identities(used, features.values, ids),
        matching=report,
        guesses=(
            *inputs.guesses,
            *features.guesses,
            *responses.guesses,
            *(guess for _, guesses in views.values() for guess in guesses),
            *_matching_guesses(report),
        ),
        checksums=inputs.checksums,
    )


def _reindexed(responses: Responses, index: pd.Index) -> Responses:
    return replace(
        responses,
        values=_read_only(responses.values.reindex(index)),
        capped=None if responses.capped is None else _read_only(responses.capped.reindex(index, fill_value=False)),
        other_measures={name: _read_only(frame.reindex(index)) for name, frame in responses.other_measures.items()},
    )


def _matching_guesses(report: pd.DataFrame) -> list[str]:
    groups = report[report["reason"] != "same name"].groupby(["used", "reason"])["sample"]
    return [
        f"{'Kept' if used else 'Left out'} {len(samples)} samples ({reason}): {examples(samples, 3)}."
        for (used, reason), samples in groups
    ]


def load_expression(
    source: str,
    locations: Locations,
    *,
    genes: pd.Index | None = None,
    scale: Scale = "auto",
    probes: str | None = None,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Samples x genes, as `load_study` gives them for a cohort, and the guesses made. `genes` helps to orient the file."""
    inputs = Inputs(DataSettings(expression=source, scale=scale, probes=probes), locations)
    if inputs.settings.where:
        study = _study(inputs, cohort=True)
        return pd.DataFrame(study.expression, study.samples, study.genes), study.guesses
    matrix = inputs.matrix()
    features = expression.orient(matrix, genes=None if genes is None else expression.gene_hits(genes))
    if features is None:
        raise expression.unknown_orientation(matrix)
    features = expression.one_column_a_gene(expression.to_log_scale(features, inputs.settings.scale), inputs.probes())
    measured = sorted(expression.measured_samples(features))
    empty = sorted({*features.samples} - {*measured})
    features = expression.select(features, measured, cohort=True)
    lost = (f"Left out {len(empty)} samples (every value is missing): {examples(empty, 3)}.",) * bool(empty)
    return _frame(features), (*inputs.guesses, *features.guesses, *lost)


def load_view(source: str, locations: Locations, features: pd.Index) -> pd.DataFrame:
    """A further feature table, as samples x `features`, with NaN for the features that it lacks."""
    matrix = read_matrix(Inputs(DataSettings(expression=source), locations).path("view", source))
    view = expression.orient(matrix, genes=expression.gene_hits(features))
    frame = _frame(expression.one_column_a_gene(view)) if view else pd.DataFrame()
    if not features.isin(frame.columns).any():
        raise InputError(f"{matrix.file} has none of the model's features, such as {examples(features[:3])}.")
    return frame.reindex(columns=features).sort_index().astype(np.float32)
