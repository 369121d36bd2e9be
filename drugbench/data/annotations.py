"""What is known about each sample, gathered from several tables, and `where`, which chooses samples by it."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from drugbench.data.expression import Hits
from drugbench.data.numbers import mostly_numbers
from drugbench.data.samples import ID_COLUMNS, NAME_COLUMNS, PATIENT_COLUMNS, TISSUE_COLUMNS, barcode_patient
from drugbench.data.settings import DataSettings
from drugbench.data.tables import columns_named, file_name, find_column, known_text, plain_number, require_column
from drugbench.errors import InputError, suggestion

_SAMPLE_COLUMNS = ("sample", "sample_id", "sample_name", "geo_accession", *ID_COLUMNS, *NAME_COLUMNS, "id")

Where = Mapping[str, Sequence[str] | None]


def sample_column(table: pd.DataFrame, hits: Hits) -> str:
    """The column that names the samples: the one with the most names that `hits` knows."""
    named = columns_named(table, _SAMPLE_COLUMNS + PATIENT_COLUMNS)
    if find_column(table, "DRUG_ID", "Compound") and (standard := columns_named(table, ID_COLUMNS)):
        return max(standard, key=lambda column: (table[column] != "").sum())  # A public screen's own ids.
    text = [column for column in table.columns[:100] if not mostly_numbers(table[column].iloc[:50])]
    candidates = list(dict.fromkeys([*named, table.columns[0], *text]))
    best = max(candidates, key=lambda column: hits(table[column].unique()))
    if best not in named and not best.isdigit() and hits([best]) and hits(table[best].unique()):
        raise InputError(
            f"{file_name(table)} starts with the sample {best}.", "Add a header row that names each column."
        )
    return best


def per_sample(table: pd.DataFrame, sample: str, columns: Sequence[str]) -> pd.DataFrame:
    """One row for each sample. Where its rows disagree, as they do on a drug's target, nothing is known."""
    facts, repeats = {}, not table[sample].is_unique
    for column in columns:
        pairs = pd.DataFrame({"sample": table[sample], "value": table[column]}).drop_duplicates()
        pairs = pairs.assign(value=known_text(pairs["value"])).dropna()
        agreed = pairs.drop_duplicates("sample", keep=False)
        if not repeats or 2 * len(agreed) > pairs["sample"].nunique():
            facts[column] = agreed.set_index("sample")["value"]
    return pd.DataFrame(facts, index=sorted(set(table[sample])), dtype=object)


def other_names(facts: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """Each sample's own name, followed by the ids and cell-line names that its table also gives it."""
    columns = [
        c for c in columns_named(facts, ID_COLUMNS + NAME_COLUMNS) if facts[c].nunique() > 0.9 * facts[c].count()
    ]
    return {
        sample: (sample, *(name for name in names if isinstance(name, str)))
        for sample, *names in facts[columns].itertuples()
    }


def combine(sources: Sequence[pd.DataFrame], samples: pd.Index, settings: DataSettings) -> pd.DataFrame:
    """Merge tables of facts, the most trusted first, and name `tissue` and `patient`."""
    columns: dict[str, pd.Series] = {}
    sources = [source.reindex(samples) for source in sources]
    for source in sources:
        for name in source.columns:
            columns.setdefault(name, source[name])
    merged = pd.DataFrame(columns, index=samples, dtype=object)

    def first(names: Sequence[str]) -> list[pd.Series]:
        found = [source[column] for source in sources if (column := find_column(source, *names))]
        return [values for values in found if values.notna().any()]

    # Tables name tissues differently, so one table supplies them all.
    tissues = (
        [merged[require_column(merged, settings.tissue_column)]] if settings.tissue_column else first(TISSUE_COLUMNS)
    )
    patients = first(PATIENT_COLUMNS)
    if settings.patient_column:
        patients = [merged[require_column(merged, settings.patient_column)]]
    if settings.patient_pattern and patients:
        patients = [patients[0].map(lambda text: _first_group(settings.patient_pattern, text), na_action="ignore")]
    patient = samples.to_series().map(barcode_patient).astype(object)
    for values in reversed(patients):
        patient = values.where(values.notna(), patient)
    merged = merged.drop(columns=columns_named(merged, ("tissue", "patient")))
    if tissues:
        merged["tissue"] = next(values for values in tissues if 2 * values.count() >= max(t.count() for t in tissues))
    if patient.notna().any():
        merged["patient"] = patient.where(patient.notna())
    merged.attrs["file"] = "the table of sample annotations"
    return merged


def _first_group(pattern: str | None, text: str) -> str | None:
    return match[match.re.groups and 1] if (match := re.search(pattern or "", text)) else None


def passes(table: pd.DataFrame, where: Where) -> pd.Series:
    """Which rows have, in each named column, one of its values. Whole values match, whatever their case."""
    keep = pd.Series(True, table.index)
    for name, values in where.items():
        if values is None:
            continue
        cells = table[require_column(table, name)]
        wanted = {plain_number(value.strip()).casefold() for value in values}
        present = sorted(cells.dropna().unique())
        fitting = [cell for cell in present if plain_number(cell).casefold() in wanted]
        if not fitting:
            raise InputError(
                f"`data.where` leaves no sample: none has `{name}` equal to {' or '.join(values)}.",
                suggestion(values[0], present),
            )
        keep &= cells.isin(fitting)
    if len(table) and not keep.any():
        raise InputError("`data.where` leaves no sample: none meets all of its conditions.", "Loosen one of them.")
    return keep
