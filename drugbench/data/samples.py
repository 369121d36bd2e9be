"""Recognising one sample under the different names that files give it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd

from drugbench.data.headings import ID_COLUMNS, NAME_COLUMNS, TISSUE_COLUMNS
from drugbench.data.tables import columns_named, file_name, folded, known_text
from drugbench.errors import InputError

Names = Mapping[str, Sequence[str]]
"""Samples, each with all of its names, its own first."""
Hits = Callable[[Iterable[str]], int]
"""Counts the names that belong to some known set of samples or genes."""

_CCLE_NAME = re.compile(
    r"(.+?)_(AUTONOMIC_GANGLIA|BILIARY_TRACT|BONE|BREAST|CENTRAL_NERVOUS_SYSTEM|CERVIX|ENDOMETRIUM|FIBROBLAST"
    r"|HAEMATOPOIETIC_AND_LYMPHOID_TISSUE|KIDNEY|LARGE_INTESTINE|LIVER|LUNG|OESOPHAGUS|OVARY|PANCREAS|PLEURA|PROSTATE"
    r"|SALIVARY_GLAND|SKIN|SMALL_INTESTINE|SOFT_TISSUE|STOMACH|THYROID|UPPER_AERODIGESTIVE_TRACT|URINARY_TRACT)"
)
_BARCODE = re.compile(r"(TCGA-\w\w-\w{4}|TARGET-\d\d-\w{6})(?:-(\d\d).*)?")
_ADDED = re.compile(r"^(?:DATA\.|X)(?=\d)|^0+(?=\d+$)|(?<=\d{4})\.0$")
_PRIMARY_TUMOUR = (None, "01", "03", "09")
_HOMONYMS = {"TT", "KMH2", "MS1", "ML1"}
"""Each is two unrelated cell lines, which only punctuation or the tissue tells apart."""
_SERIAL = re.compile(r"(?:SAMPLE|PATIENT|SUBJECT|CASE|PT|[SPV])\d+|(?!697$)\d{1,3}")
"""Names that any two studies may give to different samples. 697 is a cell line."""


def ccle_tissue(name: str) -> str | None:
    return match[2] if (match := _CCLE_NAME.fullmatch(name.upper())) else None


def _barcode(name: str) -> re.Match[str] | None:
    return _BARCODE.fullmatch(name.upper().replace(".", "-")) if name.startswith(("T", "t")) else None


def barcode_patient(name: str) -> str | None:
    """The patient in a TCGA or TARGET barcode."""
    return match[1] if (match := _barcode(name)) else None


def barcode_type(name: str) -> str | None:
    """`other` covers normal tissue, relapses and metastases."""
    return ("primary tumour" if match[2] in _PRIMARY_TUMOUR else "other") if (match := _barcode(name)) else None


def _stem(name: str) -> str:
    """A name without what CCLE, GDSC, R and spreadsheets add to it."""
    name = _ADDED.sub("", folded(name).upper())
    return match[1] if (match := _CCLE_NAME.fullmatch(name)) else name


@lru_cache(maxsize=100_000)
def spelling(name: str) -> str:
    """A name without its case, punctuation and decorations: `NCI-H460` and `NCIH460_LUNG` agree."""
    return re.sub(r"[\W_]+", "", _stem(name))


def _loose_key(name: str) -> str | None:
    key = spelling(name)
    return None if key in _HOMONYMS else key or None


def _tumour_key(name: str) -> str | None:
    return barcode_patient(name) if barcode_type(name) == "primary tumour" else None


def _contradict(one: str, other: str) -> bool:
    """Whether two names with one key still differ: `P1_LUNG` and `P1_LIVER`, `P1-1` and `P11`, or two biopsies."""
    if barcode_patient(one):
        return not (spelling(one).startswith(spelling(other)) or spelling(other).startswith(spelling(one)))
    tissues = {ccle_tissue(one), ccle_tissue(other)} - {None}
    numbers = [re.findall(r"\d+", _stem(name)) for name in (one, other)]
    # CCLE strips all punctuation, so in its names its absence says nothing.
    return len(tissues) > 1 or (numbers[0] != numbers[1] and not tissues)


def _sole(pairs: Iterable[tuple[Hashable, Hashable]]) -> dict:
    """Each key's value; None where a key has several."""
    found: dict = {}
    for key, value in pairs:
        if key is not None:
            found[key] = value if found.get(key, value) == value else None
    return found


def _ids_in(cell: str) -> list[str]:
    """pandas writes a column of whole numbers with gaps as `924100.0`, and Sanger joins two ids with a semicolon."""
    return [name.strip().removesuffix(".0") for name in cell.split(";") if name.strip() not in ("", "NA")]


class IdTable:
    """A table with one row for each cell line or sample, and a column for each kind of id."""

    def __init__(self, table: pd.DataFrame) -> None:
        columns = columns_named(table, ID_COLUMNS + NAME_COLUMNS)
        if len(columns) < 3:  # A user's own table, where any column that tells all rows apart may be an id.
            described = columns + columns_named(table, (*TISSUE_COLUMNS, "age"))
            columns += [c for c in table.columns if c not in described and known_text(table[c]).dropna().is_unique]
        if len(columns) < 2:
            raise InputError(
                f"{file_name(table)} cannot translate sample names: it has fewer than two columns of ids.",
                "Give it one row for each sample, and a column for each kind of id.",
            )
        self.table = table.reset_index(drop=True)
        self._names = [[name for cell in row for name in _ids_in(cell)] for row in table[columns].to_numpy()]
        pairs = [(name, row) for row, names in enumerate(self._names) for name in names]
        self._exact = _sole(pairs)
        self._loose = _sole((_loose_key(name), row) for name, row in pairs)

    def row(self, *names: str) -> int | None:
        """The one row that a sample's names point to: as written if possible, else by spelling."""
        for name in names:
            if (row := self._exact.get(name)) is not None:
                return row
        for name in names:
            if (row := self._loose.get(_loose_key(name))) is not None:
                return row
        return None

    def names(self, row: int | None) -> list[str]:
        """The ids that belong to this row alone."""
        return [] if row is None else [name for name in self._names[row] if self._exact[name] == row]

    def facts_for(self, names: Names) -> pd.DataFrame:
        rows = {sample: row for sample, aliases in names.items() if (row := self.row(*aliases)) is not None}
        return self.table.loc[list(rows.values())].set_axis(list(rows)).apply(known_text)


def sample_hits(known: Names, ids: IdTable | None) -> Hits:
    def keys(name: str) -> set[str | int | None]:
        return {spelling(name) or None, barcode_patient(name), ids.row(name) if ids else None} - {None}

    all_keys = {key for aliases in known.values() for name in aliases for key in keys(name)}
    return lambda names: sum(not all_keys.isdisjoint(keys(name)) for name in names)


@dataclass
class Matching:
    partner: dict[str, str] = field(default_factory=dict)
    """A sample -> its name in the other file."""
    how: dict[str, str] = field(default_factory=dict)
    ambiguous: set[str] = field(default_factory=set)
    """Names, of either file, that fit more than one sample."""


def _by_key(names: Names, keys: Callable[[Sequence[str]], Iterable]) -> dict[Hashable, set[str]]:
    groups = defaultdict(set)
    for sample, aliases in names.items():
        for key in keys(aliases):
            if key is not None:
                groups[key].add(sample)
    return groups


def match_samples(samples: Names, others: Iterable[str], ids: IdTable | None) -> Matching:
    """Pair samples, each given with all of its names, one to one with the names in another file.

    The surest evidence goes first. A key that two samples of one file share pairs nothing, even if one of them
    is already paired: with `T.T` paired, `TT` is still no reason to pair `T-T`.
    """
    other_names = {name: (name,) for name in others}
    row = ids.row if ids else lambda *_: None
    steps: dict[str, Callable[[Sequence[str]], Iterable]] = {
        "same name": lambda names: names[:1],
        "another id in the table": lambda names: names,
        "through the id table": lambda names: [row(*names)],
        "same name but for case, punctuation or a suffix": lambda names: map(_loose_key, names),
        "the patient's primary tumour": lambda names: map(_tumour_key, names),
    }
    matching, taken = Matching(), set()
    for step, (how, keys) in enumerate(steps.items()):
        if len(matching.partner) == min(len(samples), len(other_names)):
            break
        by_spelling = step > 2
        ours, theirs = _by_key(samples, keys), _by_key(other_names, keys)
        for key in sorted(ours.keys() & theirs.keys(), key=str):
            if len(ours[key]) > 1 or len(theirs[key]) > 1:
                matching.ambiguous |= ours[key] | theirs[key]
                continue
            (sample,), (other,) = ours[key], theirs[key]
            if sample in matching.partner or other in taken:
                continue
            if by_spelling:
                name = next(name for name in samples[sample] if key in keys([name]))
                two_lines = len({row(*samples[sample]), row(other)} - {None}) > 1
                if two_lines or _contradict(name, other):
                    continue
            matching.partner[sample], matching.how[sample] = other, how
            taken.add(other)
    return matching


def identity(names: Iterable[str]) -> frozenset[str]:
    """The keys under which another study would know this sample."""
    keys = set()
    for name in names:
        key = spelling(name)
        if key and not _SERIAL.fullmatch(key):
            keys.add(name.upper() if key in _HOMONYMS else _tumour_key(name) or key)
    return frozenset(keys)
