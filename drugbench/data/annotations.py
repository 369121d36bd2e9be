"""What is known about each sample, gathered from several tables, and `where`, which chooses samples by it."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from drugbench.data.headings import ID_COLUMNS, NAME_COLUMNS, PATIENT_COLUMNS, SAMPLE_COLUMNS, SUMMARIES, TISSUE_COLUMNS
from drugbench.data.numbers import mostly_numbers
from drugbench.data.samples import Hits, IdTable, Names, barcode_patient, barcode_type, match_samples, sample_hits
from drugbench.data.settings import DataSettings
from drugbench.data.tables import columns_named, file_name, find_column, known_text, plain_number, require_column
from drugbench.errors import InputError, examples, suggestion


def _first_group(pattern: str, text: str) -> str | None:
    return match[1 if match.re.groups else 0] if (match := re.search(pattern, text)) else None


def _sample_column(table: pd.DataFrame, hits: Hits) -> str:
    """The column that names the samples: the one with the most names that `hits` knows."""
    if table.empty:
        raise InputError(f"{file_name(table)} has a header but no rows.", "Check that it was saved whole.")
    if find_column(table, "DRUG_ID", "Compound") and (standard := columns_named(table, ID_COLUMNS)):
        return max(standard, key=lambda column: (table[column] != "").sum())  # A public screen's own ids.
    named = columns_named(table, (*SAMPLE_COLUMNS, *ID_COLUMNS, *NAME_COLUMNS, "id", *PATIENT_COLUMNS))
    text = [column for column in table.columns[:100] if not mostly_numbers(table[column].iloc[:50])]
    # R and pandas number the rows in a column without a heading, and samples may be numbered too.
    first = [] if named and table.columns[0] == "column 1" else [table.columns[0]]
    best = max(dict.fromkeys([*named, *first, *text]), key=lambda column: hits(table[column].unique()))
    if best not in named and hits([best]) and hits(table[best].unique()) and not hits(table.columns[1:]) > 2:
        raise InputError(
            f"{file_name(table)} starts with the sample {best}.", "Add a header row that names each column."
        )
    return best


def _turned(table: pd.DataFrame) -> pd.DataFrame:
    turned = table.set_index(table.columns[0]).T.rename_axis(index="sample", columns=None).reset_index()
    turned.attrs = table.attrs | {"repeated": []}
    return turned


def rows_of_samples(
    table: pd.DataFrame, hits: Hits, settings: DataSettings
) -> tuple[pd.DataFrame, str, tuple[str, ...]]:
    """A response table with a sample on each row, its column of sample names, and the guesses made."""
    sample = require_column(table, settings.sample_column) if settings.sample_column else _sample_column(table, hits)
    headings, first = table.columns[1:], table.iloc[:, 0]
    in_headings = hits(headings) > max(2 * hits(table[sample].unique()), len(headings) // 10, 2)
    guesses = []
    if in_headings and not settings.sample_column and first.is_unique and "sample" not in first.to_numpy():
        table, sample = _turned(table), "sample"
        guesses.append(f"{file_name(table)}: samples are in columns.")
    if pattern := settings.sample_pattern:
        table = table.assign(**{sample: [_first_group(pattern, name) or name for name in table[sample]]})
    nameless = table.index[table[sample] == ""]
    if 5 * len(nameless) > len(table):
        raise InputError(
            f"{file_name(table)}: `{sample}` is blank on lines {examples(nameless)}.",
            "Name the sample on every row, or choose another column with `data.sample_column`.",
        )
    if len(nameless):
        guesses.append(f"{file_name(table)}: left out lines {examples(nameless)}, where `{sample}` is blank.")
    summaries = [name for name in table[sample].unique() if name.casefold() in SUMMARIES]
    if summaries:
        guesses.append(f"{file_name(table)}: left out the rows named {examples(summaries)}.")
    return table[~table[sample].isin(["", *summaries])], sample, tuple(guesses)


def per_sample(table: pd.DataFrame, sample: str, columns: Sequence[str]) -> pd.DataFrame:
    """One row for each sample. Where its rows disagree, as they do on a drug's target, nothing is known."""
    facts, samples = {}, sorted(set(table[sample]))
    for column in columns:
        pairs = pd.DataFrame({"sample": table[sample], "value": table[column]}).drop_duplicates()
        if len(pairs) > 20 * len(samples):
            continue
        pairs = pairs.assign(value=known_text(pairs["value"])).dropna()
        agreed = pairs.drop_duplicates("sample", keep=False)
        if 2 * len(agreed) >= pairs["sample"].nunique():
            facts[column] = agreed.set_index("sample")["value"]
    return pd.DataFrame(facts, index=samples, dtype=object)


def other_names(facts: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """Each sample's own name, followed by the ids and cell-line names that its table also gives it."""
    columns = columns_named(facts, ID_COLUMNS + NAME_COLUMNS)
    columns = [column for column in columns if facts[column].nunique() > 0.9 * facts[column].count()]
    return {
        sample: (sample, *(name for name in names if isinstance(name, str)))
        for sample, *names in facts[columns].itertuples()
    }


def facts_for(table: pd.DataFrame, names: Names, ids: IdTable | None) -> pd.DataFrame:
    """An annotation table's rows, under the study's names for the samples."""
    facts = per_sample(table, _sample_column(table, sample_hits(names, ids)), list(table.columns))
    if not (partner := match_samples(names, facts.index, ids).partner):
        raise InputError(
            f"{file_name(table)} describes none of the samples.",
            f"It has names such as {examples(facts.index[:3])}; the samples are {examples(names, 3)}.",
        )
    return facts.loc[list(partner.values())].set_axis(list(partner))


def _one_spelling(values: pd.Series) -> pd.Series:
    """`Lung` and `lung` are one tissue, and `p1` and `P1` one patient."""
    spellings = {value.casefold(): value for value in sorted(values.dropna().unique(), reverse=True)}
    return values.map(lambda value: spellings[value.casefold()], na_action="ignore")


def combine(sources: Sequence[pd.DataFrame], names: Names, settings: DataSettings) -> pd.DataFrame:
    """Merge tables of facts, the most trusted first, and name `tissue` and `patient`."""
    # The last of a sample's names is that in the expression file, where a barcode is the longest.
    barcodes = pd.Series({sample: aliases[-1] for sample, aliases in names.items()}, dtype=object)
    coded = pd.DataFrame({"patient": barcodes.map(barcode_patient), "sample_type": barcodes.map(barcode_type)})
    sources = [source.reindex(barcodes.index) for source in (*sources, coded.dropna(axis=1, how="all"))]
    merged = pd.concat(sources, axis=1).astype(object)
    merged = merged.loc[:, ~merged.columns.duplicated()]
    merged.attrs = {"file": "the table of sample annotations"}

    def candidates(chosen: str | None, headings: Sequence[str]) -> list[pd.Series]:
        if chosen:
            return [merged[require_column(merged, chosen)]]
        return [source[column] for source in sources if (column := find_column(source, *headings))]

    tissues = candidates(settings.tissue_column, TISSUE_COLUMNS)
    patients = candidates(settings.patient_column, PATIENT_COLUMNS)
    if pattern := settings.patient_pattern:
        texts = patients[0] if patients else barcodes.index.to_series()
        patients = [texts.map(lambda text: _first_group(pattern, text), na_action="ignore")]
    merged = merged.drop(columns=columns_named(merged, ("tissue", "patient")))
    if tissues:  # Tables name tissues differently, so one table supplies them all.
        most = max(values.count() for values in tissues)
        merged["tissue"] = _one_spelling(next(values for values in tissues if 2 * values.count() >= most))
    if patients:
        known = [values.dropna() for values in patients]
        merged["patient"] = _one_spelling(pd.concat(known).groupby(level=0).first())
    return merged


def _fits(cell: str, value: str) -> bool:
    if len(value) > 2 and value[0] == value[-1] == "/":
        return re.search(value[1:-1], cell) is not None
    return plain_number(cell).casefold() == plain_number(value.strip()).casefold()


def passes(table: pd.DataFrame, where: Mapping[str, Sequence[str] | None]) -> pd.Series:
    """Which rows meet every condition: a whole value, whatever its case, or a `/regular expression/`."""
    keep = pd.Series(True, table.index)
    for name, values in where.items():
        cells = table[require_column(table, name)]
        present = sorted(cells.dropna().unique())
        fitting = [cell for cell in present if any(_fits(cell, value) for value in values or ())]
        if values and not fitting:
            raise InputError(
                f"`data.where` leaves no sample: none has `{name}` equal to {' or '.join(values)}.",
                suggestion(values[0], present),
            )
        if values:
            keep &= cells.isin(fitting)
    if len(table) and not keep.any():
        raise InputError("`data.where` leaves no sample: none meets all of its conditions.", "Loosen one of them.")
    return keep
