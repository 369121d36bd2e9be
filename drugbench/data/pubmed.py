"""How many PubMed records name both a drug and a gene."""

import hashlib
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import pandas as pd

from drugbench.data import cache
from drugbench.data.genes import parse_gene
from drugbench.data.settings import Locations
from drugbench.errors import DrugbenchError, InputError, examples

if TYPE_CHECKING:
    from requests import Response

INTERVAL = 0.35
"""Seconds between requests: NCBI allows three a second."""
_SEARCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"
_OWN_TABLE = "Or supply your own table of publication counts."


def _phrase(name: str) -> str:
    words = " ".join(name.replace('"', " ").split())
    return f'"{words}"[Title/Abstract]'


def _count(response: "Response") -> int:
    from drugbench.data.network import TransientError

    try:
        return int(response.json()["esearchresult"]["count"])
    except (ValueError, KeyError, TypeError):
        raise TransientError("the answer holds no count") from None


def _known(path: Path) -> dict[str, int]:
    """One line for each answer. A line that an interruption left unfinished lacks its full stop, and is asked again."""
    lines = path.read_text(encoding="utf-8", errors="replace").split("\n") if path.is_file() else []
    rows = [line.split("\t") for line in lines]
    return {row[0]: int(row[1]) for row in rows if row[2:] == ["."] and row[1].isdecimal()}


def _ask(drug: str, symbols: Sequence[str], path: Path) -> None:
    from filelock import FileLock
    from tqdm import tqdm

    from drugbench.data import network

    path.parent.mkdir(parents=True, exist_ok=True)
    # One lock for all drugs, since the rate limit is the machine's.
    with FileLock(path.parent / ".lock"), path.open("a", encoding="utf-8") as log:
        known = _known(path)
        for symbol in tqdm([symbol for symbol in symbols if symbol not in known], f"PubMed: {drug}", disable=None):
            term = f"{_phrase(drug)} AND {_phrase(symbol)}"
            query = urlencode(
                {"db": "pubmed", "term": term, "rettype": "count", "retmode": "json", "tool": "drugbench"}
            )
            try:
                count = network.get(f"{_SEARCH}?{query}", _count)
            except network.DownloadError as error:
                raise DrugbenchError(
                    f"could not ask PubMed about {drug} and {symbol}: {error}.",
                    "The counts so far are kept, so run the command again later.",
                    _OWN_TABLE,
                ) from None
            print(f"\n{symbol}\t{count}\t.", end="", file=log, flush=True)
            time.sleep(INTERVAL)


def publication_counts(drug: str, genes: Sequence[str], locations: Locations) -> pd.Series:
    """For each gene, the records with its symbol and the drug's name in the title or abstract.

    Answers are kept for good, so that a second run ranks the genes as the first did.
    """
    symbols = [" ".join(parse_gene(gene).get("symbol", "").split()) for gene in genes]
    if 2 * symbols.count("") > len(symbols):
        raise InputError(f"PubMed knows genes by symbol, but these are ids such as {examples(genes, 3)}.", _OWN_TABLE)
    # A mirror's answers are its own, and must not pass for PubMed's later.
    key = f"{_phrase(drug).casefold()} {os.environ.get('DRUGBENCH_MIRROR', '')}"
    path = cache.data_folder() / "pubmed" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.tsv"
    if wanted := sorted({*symbols} - {"", *_known(path)}):
        if locations.offline:
            raise InputError(
                f"the cache lacks PubMed's counts for {drug} and {len(wanted)} genes, and --offline forbids asking.",
                "Run once where there is a network.",
                _OWN_TABLE,
            )
        try:
            _ask(drug, wanted, path)
        except OSError as error:
            raise cache.unwritable(error) from None
    known = _known(path)
    return pd.Series([known.get(symbol, 0) for symbol in symbols], list(genes), dtype=int, name=drug)
