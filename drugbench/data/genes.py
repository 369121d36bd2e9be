"""Gene ids: cleaning them, and aligning two studies that use different kinds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from drugbench.data import cache, files, sources
from drugbench.data.headings import ENSEMBL_COLUMNS, ENTREZ_COLUMNS, GENE_COLUMNS, SUMMARIES, SYMBOL_COLUMNS
from drugbench.data.numbers import is_missing
from drugbench.data.settings import Locations
from drugbench.data.sheets import open_sheet, split
from drugbench.data.tables import columns_named, find_column, name_key, read_table, require_column
from drugbench.errors import InputError, examples, suggestion

GENE_TABLE = "gene-ids"
_PATTERNS = (
    re.compile(r"(?P<ensembl>ENS[A-Z]*G\d+)(?:\.\d+)?"),
    re.compile(r"(?P<entrez>\d+)(?:\.0)?"),
    re.compile(r"(?P<symbol>\S+?)(?: ?\(|\||\.\.)(?P<entrez>\d+)[).]?"),
    re.compile(r"(?P<symbol>\S+?)(?: ?\(|\|)(?P<ensembl>ENSG\d+)(?:\.\d+)?\)?"),
    re.compile(r"(?P<ensembl>ENSG\d+)(?:\.\d+)?[|_](?P<symbol>(?!PAR_Y)\S+)"),
)
_KINDS = ("entrez", "ensembl", "symbol")
_RENAMED = {"SEPT": "SEPTIN", "MARCH": "MARCHF", "MARC": "MTARC"}
"""The families that were renamed in 2020 because spreadsheets made dates of them."""


def _symbol_key(symbol: str) -> str:
    family = symbol.rstrip("0123456789")
    if family in _RENAMED and family != symbol:
        return _RENAMED[family] + symbol.removeprefix(family)
    return symbol.replace(".", "-")  # R turns HLA-A into HLA.A.


def parse_gene(name: str) -> dict[str, str]:
    """The ids within a gene's name, by kind: `ERBB2 (2064)` has a symbol and an Entrez id."""
    name = name.strip().upper()
    match = next(filter(None, (pattern.fullmatch(name) for pattern in _PATTERNS)), None)
    ids = match.groupdict() if match else {"symbol": name}
    return ids | {"symbol": _symbol_key(ids["symbol"])} if "symbol" in ids else ids


@lru_cache(maxsize=2)
def _read_gene_table(path: Path, checksum: str) -> dict[tuple[str, str], int]:
    """(kind, id) -> the gene's row. An id that fits several genes is left out, and a symbol outranks an alias."""
    table = read_table(path)
    columns = {
        "alias": columns_named(table, ("aliases", "alias", "synonyms", "alias_symbol", "prev_symbol")),
        "symbol": [require_column(table, *SYMBOL_COLUMNS, "gene")],
        "entrez": columns_named(table, ENTREZ_COLUMNS),
        "ensembl": columns_named(table, (*ENSEMBL_COLUMNS, "dbXrefs")),
    }
    rows: dict[tuple[str, str], int] = {}
    for kind, names in columns.items():
        pattern = re.compile(r"ENS[A-Z]*G\d+" if kind == "ensembl" else r"[^|,; ]+")
        pairs = {
            (_symbol_key(name) if kind in ("alias", "symbol") else name.removesuffix(".0"), row)
            for column in names
            for row, cell in enumerate(table[column])
            for name in pattern.findall(cell.upper())
        }
        uses = Counter(name for name, _ in pairs)
        rows |= {("symbol" if kind == "alias" else kind, name): row for name, row in pairs if uses[name] == 1}
    return rows


def _table_rows(genes: Sequence[dict[str, str]], path: Path) -> list[int | None]:
    rows = _read_gene_table(path, cache.checksum(path))
    return [next((rows[kind, ids[kind]] for kind in _KINDS if (kind, ids.get(kind)) in rows), None) for ids in genes]


def _pair(partner: dict[int, int], wanted: Sequence[object], found: Sequence[object]) -> None:
    """Add the pairs of still unpaired genes that have equal keys."""
    taken = set(partner.values())
    free: dict[object, int] = {}
    for position, key in enumerate(found):
        if key is not None and position not in taken:
            free.setdefault(key, position)
    for position, key in enumerate(wanted):
        if position not in partner and key in free:
            partner[position] = free.pop(key)


def _main_kinds(genes: Sequence[dict[str, str]]) -> set[str]:
    counts = Counter(kind for ids in genes for kind in ids)
    return {kind for kind, count in counts.items() if 2 * count >= len(genes)}


def align_genes(
    wanted: pd.Index, found: pd.Index, locations: Locations, gene_ids: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The positions, in each index, of the genes that both hold, in the order of `wanted`.

    The gene table, which also knows old aliases, is read if `gene_ids` names one or the kinds of id differ.
    Whether it happens to be in the cache plays no part, so that results do not depend on the machine.
    """
    partner: dict[int, int] = {}
    _pair(partner, list(wanted), list(found))
    if len(partner) < min(len(wanted), len(found)):
        ours, theirs = ([parse_gene(str(name)) for name in index] for index in (wanted, found))
        for kind in _KINDS:
            _pair(partner, [ids.get(kind) for ids in ours], [ids.get(kind) for ids in theirs])
        unpaired = len(partner) < min(len(wanted), len(found))
        if unpaired and (gene_ids or not _main_kinds(ours) & _main_kinds(theirs)):
            path = sources.locate(gene_ids or GENE_TABLE, locations, "gene_ids")
            _pair(partner, _table_rows(ours, path), _table_rows(theirs, path))
    positions = sorted(partner)
    return np.array(positions, dtype=np.intp), np.array([partner[position] for position in positions], dtype=np.intp)


# What a spreadsheet makes of each symbol. MARCH1 and MARC1, like MARCH2 and MARC2, become the same date.
_DATE_FAMILIES = {"MAR": ("MARCH", 11), "SEP": ("SEPT", 14), "DEC": ("DEC", 1)}
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_MONTH = "|".join(_MONTHS)
_LIKE_A_DATE = re.compile(r"\d+[-. ]|[A-Za-z]{3}[- ]\d")
_DATES = (
    re.compile(rf"(?P<day>\d\d?)[-. ]+(?P<month>{_MONTH})(?:-\d\d+)?"),
    re.compile(rf"(?P<month>{_MONTH})[- ](?P<day>\d\d?)"),
    re.compile(r"\d{4}-(?P<month>0[1-9]|1[0-2])-(?P<day>\d\d)(?: 00:00:00)?"),
)


def _genes_behind_date(name: str) -> list[str] | None:
    """The symbols that may have become this date; None if it is no date."""
    if not _LIKE_A_DATE.match(name):
        return None
    if not (match := next(filter(None, (pattern.fullmatch(name.upper()) for pattern in _DATES)), None)):
        return None
    month, day = _MONTHS[int(match["month"]) - 1] if match["month"].isdigit() else match["month"], int(match["day"])
    if (month, day) == ("SEP", 15):
        return ["SEP15"]
    family, last = _DATE_FAMILIES.get(month, ("", 0))
    return [f"{family}{day}"] * (1 <= day <= last) + [f"MARC{day}"] * (month == "MAR" and day in (1, 2))


def is_tally(name: str) -> bool:
    """Whether a row sums up others, or counts the reads that HTSeq or STAR could not assign."""
    return name.startswith(("__", "N_")) or name.casefold() in SUMMARIES


def clean_genes(names: Sequence[str], file: str) -> tuple[list[str | None], list[str]]:
    """Each row's gene, or None for a row that stands for no single gene; and what was done, as sentences."""
    genes: list[str | None] = []
    present, uses = {_symbol_key(name) for name in names if name.startswith(("MAR", "MT"))}, Counter(names)
    repaired, dates, unusable = [], [], 0
    for position, name in enumerate(names, 1):
        gene: str | None = name
        if is_missing(name) or is_tally(name) or "///" in name or name.startswith("--"):
            gene, unusable = None, unusable + 1
        elif (candidates := _genes_behind_date(name)) is not None:
            left = [candidate for candidate in candidates if _symbol_key(candidate) not in present] or candidates
            gene = left[0] if len(left) == 1 and (len(candidates) == 1 or uses[name] == 1) else None
            if gene:
                repaired.append(f"{name} as {gene}")
            else:
                dates.append(f"{name} (gene {position})")
        genes.append(gene)
    notes = [
        (unusable, f"{file}: dropped {unusable} rows that name no gene, or several."),
        (repaired, f"{file}: a spreadsheet turned symbols into dates; read {examples(repaired, 30)}."),
        (dates, f"{file}: dropped symbols that became dates and fit no single gene: {examples(dates, 30)}."),
    ]
    return genes, [note for happened, note in notes if happened]


def _gmt_set(path: Path, wanted: str | None) -> list[str]:
    sets = {row[0].strip(): row[2:] for line in files.lines(path) if len(row := line.split("\t")) > 2}
    if wanted is None and len(sets) == 1:
        return next(iter(sets.values()))
    if wanted is None:
        raise InputError(
            f"{path.name} holds {len(sets)} gene sets: {examples(sets)}.", f"Name one, as in `{path.name}#SET`."
        )
    for name, genes in sets.items():
        if name.casefold() == wanted.casefold():
            return genes
    raise InputError(f"{path.name} has no gene set `{wanted}`.", suggestion(wanted, sets))


def _annotated_with(path: Path, terms: Iterable[str]) -> list[str]:
    """The symbols that a GO annotation file, or a table with `go_id` and `symbol`, gives any of these terms."""
    terms = set(terms)
    if not next(files.lines(path), "").startswith("!"):
        table = read_table(path)
        chosen = table[table[require_column(table, "go_id")].isin(terms)]
        return sorted(chosen[require_column(table, *SYMBOL_COLUMNS)])
    rows = (line.split("\t", 5) for line in files.lines(path) if not line.startswith("!"))
    return sorted(row[2] for row in rows if len(row) > 4 and row[4] in terms and "NOT" not in row[3].split("|"))


def _listed(path: Path, wanted: str | None) -> list[str]:
    sheet = open_sheet(path)
    if not files.is_workbook(path) and next(files.lines(path)) == '"","x"':  # A vector, as R writes it.
        return [split(line, ",")[-1] for line in files.lines(path)][1:]
    if wanted is None and not {*map(name_key, sheet.header)} & {*map(name_key, GENE_COLUMNS)}:
        if len(sheet.header) > 1 and sheet.head and sheet.separator in "\t;":
            raise InputError(f"{path.name} is a table with no column of genes.", "Head that column `gene`.")
        texts = ["\t".join(sheet.header), *(text for _, text in sheet.body)]
        names = [name for text in texts for name in re.findall(r'[^\s,;"]+(?: \(\w+\))?', text.partition("#")[0])]
        return names[1:] if names[:1] == ["x"] else names  # The same, without row names.
    table = read_table(path)
    column = require_column(table, *GENE_COLUMNS)
    if wanted is None:
        return list(table[column])
    if not (sets := find_column(table, "set", "gene set", "list", "pathway")):
        raise InputError(f"{path.name} has no column `set`, so `#{wanted}` cannot choose among its rows.")
    if not (chosen := table[sets].str.casefold() == wanted.casefold()).any():
        raise InputError(f"{path.name} has no gene set `{wanted}`.", suggestion(wanted, table[sets].unique()))
    return list(table[column][chosen])


def load_gene_list(source: str, locations: Locations) -> pd.Index:
    """The genes of a text file, a table, a GMT file or a catalogue entry. `FILE#SET` chooses one set of several."""
    wanted = None
    if "#" in source and not sources.is_file(source, locations):
        source, _, wanted = source.rpartition("#")
    path = sources.locate(source, locations, "gene_list")
    entry = sources.entry_of(source, locations)
    if entry and entry.go_terms:
        names = _annotated_with(path, entry.go_terms)
    else:
        names = _gmt_set(path, wanted) if ".gmt" in path.name.casefold() else _listed(path, wanted)
    genes = [gene for gene in clean_genes([name.strip() for name in names], path.name)[0] if gene]
    if not genes:
        raise InputError(f"{source} lists no genes.", "Write one gene on each line.")
    return pd.Index(dict.fromkeys(genes).keys())
