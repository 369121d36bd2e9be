"""The `fetch` command."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from drugbench.errors import InputError, examples

if TYPE_CHECKING:
    import pandas as pd

    from drugbench.pipeline.fetch import Fetched


def _listing(catalogue: "pd.DataFrame") -> Iterator[str]:
    sizes = [f"{size / 1e6:.1f} MB" if size else "" for size in catalogue["bytes"].fillna(0)]
    table = catalogue.assign(size=sizes, cached=["yes" if cached else "" for cached in catalogue["cached"]])
    headings = ["name", "holds", "size", "cached", "needs", "title"]
    rows = [headings, *table[headings].to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    yield "\nAny GEO accession is a name too, such as GSE42872, GSE14520-GPL571, GDS360 or GPL96."


def _characteristics(samples: "pd.DataFrame") -> Iterator[str]:
    yield f"  {len(samples)} samples. Name a characteristic as `data.column`, or filter by one with `data.where`:"
    for name in samples.columns[1:]:
        counts = samples[name].value_counts()
        if any(counts.index):
            yield f"    {name}: " + examples((f"{value[:60] or 'blank'} ({n})" for value, n in counts.items()), 8)


def _description(fetched: "Fetched") -> Iterator[str]:
    entry = fetched.entry
    yield f"{entry.name}: {entry.title}" if entry.title else entry.name
    yield from (f"  {path}" for path in fetched.paths)
    for heading, text in (("Cite", entry.citation), ("Terms", entry.terms), ("Note", entry.notes)):
        if text:
            yield f"  {heading}: {text}"
    if fetched.samples is not None:
        yield from _characteristics(fetched.samples)
    if column := entry.response.get("column"):
        yield f"  Response: {column}" + ("" if entry.labels else " (say under `labels:` which values are sensitive)")
    elif "expression" in entry.files_by_role and not entry.knows_response:
        yield "  No response is known for these samples: the labels must come from you."
    yield from (f"  {remark}" for remark in fetched.remarks)


def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME...", help="Catalogue names or GEO accessions.")
    ] = None,
    list_: Annotated[bool, typer.Option("--list", help="Show the catalogue.")] = False,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Import a file that you downloaded by hand.")
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Use only the cache; never download.")] = False,
) -> None:
    """Download public data into the cache.

    \b
    Example:
      drugbench fetch ccle-response depmap-models GSE20194
    """
    if bool(names) == list_ or (list_ and source):
        raise InputError("give either names to fetch or --list.", "For example: drugbench fetch GDS360")

    from drugbench.pipeline.fetch import catalogue
    from drugbench.pipeline.fetch import fetch as fetch_names

    lines: Iterator[str]
    if names:
        lines = (
            line for fetched in fetch_names(names, source=source, offline=offline) for line in _description(fetched)
        )
    else:
        lines = _listing(catalogue())
    for line in lines:
        typer.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", line))  # A record's text must not drive the terminal.
