"""From a matrix as it lies in its file to samples x genes on a log scale."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from drugbench.data.genes import clean_genes, is_tally, parse_gene
from drugbench.data.headings import GENE_COLUMNS, ID_COLUMNS, PATIENT_COLUMNS, SAMPLE_COLUMNS, SUMMARIES, SYMBOL_COLUMNS
from drugbench.data.matrix import Matrix
from drugbench.data.numbers import is_missing
from drugbench.data.samples import Hits
from drugbench.data.settings import Scale
from drugbench.data.tables import name_key
from drugbench.errors import InputError, examples

_LARGEST_LOG = 30
"""No log2 intensity or count comes near this, and a hundredth of linear values pass it on every platform."""
_GENE_LIKE = re.compile(
    r"ENS[A-Z]*G\d+.*|\S+ \(\d+\)|\S+\|\d+|\S+_AT|ILMN_\d+|C\d+ORF\d+"
    r"|(?:ZNF|SLC|RP[LS]|TMEM|CYP|KRT|CCDC|FAM)\d+\w*|COL\d+A\d|ACTB|GAPDH|TP53|EGFR|ERBB2|MYC|KRAS|ESR1|PTEN|BRCA1"
)
_SAMPLE_LIKE = re.compile(r"(?:GSM|ACH-|SIDM|DATA\.|SRR)\d+|(?:TCGA|TARGET)[-.].+|(?:SAMPLE|PATIENT)[ _-]?\d+")
_SAMPLE_HEADINGS = {*map(name_key, (*SAMPLE_COLUMNS, *ID_COLUMNS, *PATIENT_COLUMNS, "cell line"))}
_GENE_HEADINGS = {*map(name_key, GENE_COLUMNS)}


@dataclass(frozen=True)
class Features:
    """Samples x features. `values` may be a transposed view, and nothing else refers to it."""

    file: str
    values: np.ndarray
    samples: list[str]
    names: list[str]
    guesses: tuple[str, ...] = ()


def _gene_labels(matrix: Matrix) -> list[str]:
    """The column of symbols if there is one, as GCT's `Description` may be, and otherwise the first."""
    by_key = {name_key(heading): names for heading, names in matrix.labels.items()}
    for heading in (*SYMBOL_COLUMNS, "gene", "description"):
        names = by_key.get(name_key(heading), [])
        if 4 * len({name for name in names if " " not in name and not is_missing(name)}) > len(names) > 0:
            return names
    first, *others = matrix.labels.values()
    counts_rows = first[:3] in (["0", "1", "2"], ["1", "2", "3"]) and first[-1] in (
        str(len(first)),
        str(len(first) - 1),
    )
    return others[0] if others and counts_rows else first


def _share(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    return sum(pattern.fullmatch(name.upper()) is not None for name in names) / len(names)


def _genes_are_rows(matrix: Matrix) -> bool | None:
    """What the names alone say, if anything."""
    rows, columns = _gene_labels(matrix), matrix.columns
    evidence = _share(_GENE_LIKE, rows) - _share(_GENE_LIKE, columns)
    evidence += _share(_SAMPLE_LIKE, columns) - _share(_SAMPLE_LIKE, rows)
    if abs(evidence) > 0.01:
        return evidence > 0
    headings = {*map(name_key, matrix.labels)}
    if bool(headings & _GENE_HEADINGS) != bool(headings & _SAMPLE_HEADINGS):
        return bool(headings & _GENE_HEADINGS)
    return None


def _clear_winner(for_rows: int, for_columns: int) -> bool | None:
    """Numbered samples and Entrez ids can meet by chance, so a narrow lead decides nothing."""
    return for_rows > for_columns if max(for_rows, for_columns) > 2 * min(for_rows, for_columns) else None


def gene_hits(genes: Iterable[str]) -> Hits:
    known = {item for gene in genes for item in parse_gene(str(gene)).items()}
    return lambda names: sum(not known.isdisjoint(parse_gene(name).items()) for name in names)


def orient(matrix: Matrix, *, samples: Hits | None = None, genes: Hits | None = None) -> Features | None:
    """Put samples in rows, by where known samples or genes are, or else by the look of the names; never by shape."""
    labels = list(matrix.labels.values())
    hits = [samples(names) if samples else 0 for names in labels]
    genes_in_rows = _clear_winner(samples(matrix.columns), max(hits)) if samples else None
    if genes_in_rows is None and genes:
        genes_in_rows = _clear_winner(max(map(genes, labels)), genes(matrix.columns))
        named = _genes_are_rows(matrix)
        chosen = _gene_labels(matrix) if genes_in_rows else matrix.columns
        if named is not None and all(name.isdigit() for name in chosen):
            genes_in_rows = named
    if genes_in_rows is None:
        genes_in_rows = _genes_are_rows(matrix)
    if genes_in_rows is None:
        return None
    guess = f"{matrix.file}: genes are in {'rows' if genes_in_rows else 'columns'}."
    if genes_in_rows:
        return Features(matrix.file, matrix.values.T, matrix.columns, _gene_labels(matrix), (guess,))
    headed = [name_key(heading) in _SAMPLE_HEADINGS for heading in matrix.labels]
    best = max(range(len(labels)), key=lambda column: (hits[column], headed[column]))
    return Features(matrix.file, matrix.values, labels[best], matrix.columns, (guess,))


def unknown_orientation(matrix: Matrix) -> InputError:
    return InputError(
        f"cannot tell whether the genes of {matrix.file} are its rows or its columns.",
        f"Its rows are {examples(_gene_labels(matrix), 3)}; its columns are {examples(matrix.columns, 3)}.",
        "Write `gene` in its top left cell if each row is a gene, or `sample` if each row is a sample.",
    )


def _guess_scale(values: np.ndarray) -> Scale:
    # Each sample votes, so that neither the order of the samples nor one wild value can change the verdict.
    step = max(1, values.shape[1] // 2000)
    large = centred = whole = samples = 0
    for row in values[:, ::step]:
        if (row := row[np.isfinite(row) & (row != 0)]).size:
            samples += 1
            large += np.count_nonzero(row > _LARGEST_LOG) >= 0.01 * row.size
            centred += np.count_nonzero(row < 0) > 0.3 * row.size
            whole += row.min() > 0 and np.count_nonzero(row == np.rint(row)) > 0.8 * row.size
    if 2 * large <= samples or 2 * centred > samples:
        return "as_is"
    return "counts" if 2 * whole > samples else "linear"


def to_log_scale(features: Features, scale: Scale) -> Features:
    """Transform in place. Each sample's result depends on its own values alone."""
    values, guesses = features.values, features.guesses
    if scale == "auto":
        scale = _guess_scale(values)
        verdict = {
            "as_is": "look logged or centred already, and are used as they are",
            "linear": "look like linear intensities, and become log2(x + 1)",
            "counts": "look like read counts, and become log2(counts per million + 1)",
        }[scale]
        guesses += (f"{features.file}: the values {verdict}; `data.scale` overrides this.",)
    elif scale != "as_is" and 0.3 * values.size < np.count_nonzero(values < 0):
        raise InputError(
            f"{features.file} has many negative values, so it cannot hold what `scale: {scale}` says.",
            "They are probably logarithms already: use `scale: as_is`.",
        )
    if scale == "counts":
        is_gene = np.array([not is_tally(name) for name in features.names])
        for row in values:
            total = row[is_gene & np.isfinite(row)].sum(dtype=np.float64)
            row *= np.float32(1e6 / total) if total > 0 else np.nan
    if scale != "as_is":
        np.maximum(values, 0, out=values)
        values += 1
        np.log2(values, out=values)
    return replace(features, guesses=guesses)


def _merge_columns(values: np.ndarray, names: Sequence[str | None]) -> tuple[np.ndarray, list[str], int]:
    """Drop the columns without a name, and average those that share one. Also counts the shared names."""
    groups: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        if name:
            groups.setdefault(name, []).append(position)
    if len(groups) == len(names):
        return values, list(groups), 0
    merged = values[:, [positions[0] for positions in groups.values()]]
    repeated = [(column, positions) for column, positions in enumerate(groups.values()) if len(positions) > 1]
    for column, positions in repeated:
        block = values[:, positions]
        known = np.isfinite(block)
        with np.errstate(invalid="ignore"):
            merged[:, column] = block.sum(axis=1, where=known, dtype=np.float64) / known.sum(axis=1)
    return merged, list(groups), len(repeated)


def one_column_a_gene(features: Features, probes: Mapping[str, str] | None = None) -> Features:
    """Translate probes, drop what names no single gene, and average repeated genes and samples."""
    names = [probes.get(name, "") for name in features.names] if probes else features.names
    genes, notes = clean_genes(names, features.file)
    if not any(genes):
        raise InputError(
            f"no row of {features.file} names a gene; it has {examples(features.names, 3)}.",
            "Check that `data.probes` belongs to this platform." if probes else "",
        )
    values, kept, repeated = _merge_columns(features.values, genes)
    if repeated:
        notes.append(f"{features.file}: averaged the rows of {repeated} genes that occur more than once.")
    named = ["" if name.casefold() in SUMMARIES else name for name in features.samples]
    values, samples, repeated = _merge_columns(values.T, named)
    if repeated:
        notes.append(f"{features.file}: averaged the values of {repeated} samples that occur more than once.")
    if nameless := named.count(""):
        notes.append(f"{features.file}: dropped {nameless} samples that have no name, or are a total or mean.")
    return Features(features.file, values.T, samples, kept, (*features.guesses, *notes))


def measured_samples(features: Features) -> list[str]:
    return [sample for sample, row in zip(features.samples, features.values, strict=True) if np.isfinite(row).any()]


def select(features: Features, samples: Sequence[str], *, cohort: bool) -> Features:
    """These samples, in C order, without the genes that they mostly lack.

    A cohort loses only the genes that it lacks altogether, so that no patient's values depend on the others.
    """
    values = np.ascontiguousarray(features.values[pd.Index(features.samples).get_indexer(pd.Index(samples))])
    missing = np.zeros(values.shape[1], dtype=np.intp)
    for row in values:
        row[unknown := ~np.isfinite(row)] = np.nan
        missing += unknown
    keep = missing < len(values) if cohort else 2 * missing <= len(values)
    guesses = features.guesses
    if not keep.any():
        raise InputError(f"every gene of {features.file} is missing in most samples.", "Check that it was saved whole.")
    if not keep.all():
        values = values.compress(keep, axis=1)
        guesses += (f"{features.file}: dropped {np.count_nonzero(~keep)} genes that are missing in most samples.",)
    if gaps := missing[keep].sum():
        guesses += (f"{features.file}: {gaps} missing values are imputed from the training samples.",)
    names = [name for name, kept in zip(features.names, keep, strict=True) if kept]
    return Features(features.file, values, list(samples), names, guesses)
