"""The ways in: a whole Study, or an expression matrix or a view alone."""

import hashlib

import numpy as np
import pandas as pd

from drugbench.data import expression, sources
from drugbench.data.expression import Features
from drugbench.data.inputs import Inputs
from drugbench.data.join import ResponseFile, join, matched_features, matching_guesses, read_response_file
from drugbench.data.matrix import read_matrix
from drugbench.data.samples import IdTable, Names, identity
from drugbench.data.settings import DataSettings, Locations, Scale
from drugbench.data.study import Study
from drugbench.errors import InputError, examples


def _frame(features: Features) -> pd.DataFrame:
    return pd.DataFrame(features.values, features.samples, features.names, copy=False)


def _read_only(frame: pd.DataFrame) -> pd.DataFrame:
    values = frame.to_numpy(copy=True)
    values.flags.writeable = False
    return pd.DataFrame(values, frame.index, frame.columns, dtype=values.dtype, copy=False)


def _views(inputs: Inputs, names: Names, ids: IdTable | None) -> dict[str, pd.DataFrame]:
    views = {}
    for name, source in inputs.settings.views.items():
        matrix = read_matrix(inputs.path(source, "view", f"views.{name}"))
        features, matching = matched_features(matrix, names, ids, "the study")
        features = expression.one_column_a_gene(features)
        rows = _frame(features).reindex([matching.partner.get(sample) for sample in names])
        views[name] = _read_only(rows.set_axis(list(names)).replace([np.inf, -np.inf], np.nan))
        inputs.guesses += features.guesses
        if lacking := len(names) - len(matching.partner):
            inputs.guesses.append(f"{matrix.file} lacks {lacking} of the samples.")
    return views


def _identities(names: Names, values: np.ndarray, ids: IdTable | None) -> tuple[frozenset[str], ...]:
    """The very same values are the same sample too, whatever it is called."""
    return tuple(
        identity([*aliases, *(ids.names(ids.row(*aliases)) if ids else [])]) | {hashlib.sha256(row).hexdigest()}
        for aliases, row in zip(names.values(), values, strict=True)
    )


def _study(inputs: Inputs, *, cohort: bool) -> Study:
    settings = inputs.settings
    table = inputs.response_table(required=not cohort)
    ids = IdTable(inputs.table(settings.ids, "ids")) if settings.ids else None
    matrix, probes = inputs.expression()
    response = ResponseFile() if table is None else read_response_file(table, matrix, ids, inputs)
    features, matching = matched_features(matrix, response.names, ids, response.file)
    features = expression.one_column_a_gene(expression.to_log_scale(features, settings.scale), probes)
    joined = join(response, features, matching, ids, inputs, cohort=cohort)
    features = expression.select(features, joined.expression_ids, cohort=cohort)
    features.values.flags.writeable = False
    views = _views(inputs, joined.names, ids)

    samples, screened, responses = pd.Index(list(joined.names)), joined.annotations.index, response.responses
    annotations = joined.annotations.loc[samples].dropna(axis=1, how="all")
    if not cohort and "tissue" in annotations and annotations["tissue"].nunique() < 2:
        annotations = annotations.drop(columns="tissue")  # One tissue tells no samples apart.
    return Study(
        samples=samples,
        genes=pd.Index(features.names),
        expression=features.values,
        views=views,
        measure=responses.measure,
        responses=_read_only(responses.values.reindex(screened)),
        capped=None if responses.capped is None else _read_only(responses.capped.reindex(screened, fill_value=False)),
        other_measures={name: _read_only(frame.reindex(screened)) for name, frame in responses.other_measures.items()},
        synonyms=responses.synonyms,
        default_labels=inputs.default_labels,
        annotations=_read_only(annotations.astype(object)),
        identities=_identities(joined.names, features.values, ids),
        matching=joined.matching,
        guesses=(*inputs.guesses, *features.guesses, *response.guesses, *matching_guesses(joined.matching)),
        checksums=inputs.checksums,
    )


def load_study(settings: DataSettings, locations: Locations, *, cohort: bool = False) -> Study:
    """Read and join the files of a `data:` block.

    A `cohort` keeps the samples that have no response, since harmonisation sees the whole file.
    """
    return _study(Inputs(settings, locations), cohort=cohort)


def load_expression(
    source: str,
    locations: Locations,
    *,
    genes: pd.Index | None = None,
    scale: Scale = "auto",
    probes: str | None = None,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Samples x genes, as `load_study` gives them for a cohort, and the guesses made. `genes` orients the file."""
    inputs = Inputs(DataSettings(expression=source, scale=scale, probes=probes), locations, with_response=False)
    if inputs.settings.where:  # A catalogue cohort, which keeps one arm or one time point.
        study = _study(inputs, cohort=True)
        return pd.DataFrame(study.expression, study.samples, study.genes, copy=True), study.guesses
    matrix, probe_genes = inputs.expression()
    known = None if genes is None else expression.gene_hits([*genes, *(probe_genes or ())])
    if (features := expression.orient(matrix, genes=known)) is None:
        raise expression.unknown_orientation(matrix)
    features = expression.one_column_a_gene(expression.to_log_scale(features, inputs.settings.scale), probe_genes)
    measured = sorted(expression.measured_samples(features))
    if empty := sorted({*features.samples} - {*measured}):
        inputs.guesses.append(f"Left out {len(empty)} samples (every value is missing): {examples(empty, 3)}.")
    features = expression.select(features, measured, cohort=True)
    return _frame(features), (*inputs.guesses, *features.guesses)


def load_view(source: str, locations: Locations, features: pd.Index) -> pd.DataFrame:
    """A further feature table, as samples x `features`, with NaN for the features that it lacks."""
    matrix = read_matrix(sources.locate(source, locations, "view"))
    view = expression.orient(matrix, genes=expression.gene_hits(features))
    frame = _frame(expression.one_column_a_gene(view)) if view else pd.DataFrame()
    if not features.isin(frame.columns).any():
        raise InputError(f"{matrix.file} has none of the model's features, such as {examples(features[:3])}.")
    return frame.reindex(columns=features).sort_index().replace([np.inf, -np.inf], np.nan).astype(np.float32)
