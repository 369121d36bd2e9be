"""`drugbench fetch`: public data into the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from drugbench.data import downloads, geo
from drugbench.data.catalogue import Entry, entries, find_entry
from drugbench.data.sheets import is_geo
from drugbench.errors import InputError, suggestion


@dataclass(frozen=True)
class Fetched:
    entry: Entry
    paths: tuple[Path, ...]
    samples: pd.DataFrame | None
    """A GEO record's sample table, with a column for each characteristic."""
    remarks: tuple[str, ...]
    """What stands between these files and an experiment."""


def needs(entry: Entry) -> str:
    """What a config must add to the entry's name."""
    by_role = entry.files_by_role
    wants = ["a file from --from"] * any(file.url is None for file in entry.all_files)
    if "expression" in by_role and not entry.knows_response:
        wants.append("response")
    if "response" in by_role and "expression" not in by_role and "measure" not in entry.response:
        wants.append("measure")
    if "expression" in by_role and entry.knows_response and not (entry.labels or "measure" in entry.response):
        wants.append("labels")
    return ", ".join(wants)


def catalogue() -> pd.DataFrame:
    """Every entry: what it holds and needs, its size where that is known, and whether it is in the cache."""
    rows = [
        {
            "name": entry.name,
            "holds": "cohort" if entry.geo or len(entry.files) > 1 else ", ".join(entry.files),
            "title": entry.title,
            "needs": needs(entry),
            "bytes": sum(file.size or 0 for file in entry.all_files) or None,
            "cached": all(downloads.cached_path(entry, file).is_file() for file in entry.all_files),
            "citation": entry.citation,
            "terms": entry.terms,
            "notes": entry.notes,
        }
        for entry in entries()
    ]
    return pd.DataFrame(rows).astype({"bytes": "Int64"})


def _entry(name: str) -> Entry:
    if entry := find_entry(name):
        return entry
    raise InputError(
        f"`{name}` is neither in the catalogue nor a GEO accession such as GSE20194, GDS360 or GPL96.",
        suggestion(name, (entry.name for entry in entries())),
    )


def _companions(entry: Entry, expression: Path | None) -> list[Entry]:
    """The other entries that loading this one will ask for."""
    defaults = entry.samples | entry.expression | entry.response
    if expression and "probes" not in defaults:
        defaults["probes"] = geo.probes_source(expression)
    names = [defaults.get(key) for key in ("probes", "ids", "annotations", "drug_names", "gene_ids")]
    return [found for name in names if isinstance(name, str) and (found := find_entry(name))]


def _fetch(entry: Entry, *, download: bool, offline: bool) -> Fetched:
    paths: list[Path] = []
    remarks: list[str] = []

    def get(entry: Entry) -> None:
        for file in entry.all_files:
            if downloads.cached_path(entry, file).is_file() or (download and (file.url or len(entry.all_files) == 1)):
                paths.append(downloads.obtain(entry, file, offline=offline))
            else:
                option = "" if file.url else " --from FILE"
                remarks.append(f"Still needs {file.filename}: run `drugbench fetch {entry.name}{option}`.")

    def cached(entry: Entry, role: str) -> Path | None:
        found = [downloads.cached_path(entry, files[0]) for r, files in entry.files_by_role.items() if r == role]
        return next((path for path in found if path in paths), None)

    get(entry)
    expression, record = cached(entry, "expression"), cached(entry, "annotations")
    try:
        if expression and is_geo(expression):
            geo.read_expression(expression)
    except InputError as error:
        remarks.append(" ".join(error.args))
        expression = None
    companions = _companions(entry, expression)
    for companion in companions:
        get(companion)
    try:
        for platform in filter(None, (cached(each, "probes") for each in (entry, *companions))):
            geo.read_probes(platform)
    except InputError as error:
        remarks.append(" ".join(error.args))
    samples = geo.read_samples(record) if record and entry.geo else None
    return Fetched(entry, tuple(paths), samples, tuple(remarks))


def fetch(names: Sequence[str], *, source: Path | None = None, offline: bool = False) -> list[Fetched]:
    """Bring entries, and whatever loading them needs, into the cache.

    With `source`, a file that was downloaded by hand is verified and imported instead, and nothing is downloaded.
    """
    wanted = [_entry(name) for name in names]
    if source is not None:
        if len(wanted) != 1:
            raise InputError(
                "--from imports one file for one name.", "Run `drugbench fetch NAME --from FILE` for each."
            )
        downloads.adopt(wanted[0], Path(source))
    return [_fetch(entry, download=source is None, offline=offline) for entry in wanted]
