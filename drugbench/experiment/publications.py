"""How often a gene and a drug are published together (Kim et al. 2016, Fig. 10)."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from drugbench.data.drugs import drug_key
from drugbench.data.settings import Locations
from drugbench.data.tables import read_records
from drugbench.errors import InputError, examples

LEAST_SELECTED = 0.5
"""PubMed is asked only about the genes that at least this share of folds chose: it allows three questions a second."""


def publications(path: Path, drugs: Sequence[str], genes: pd.Index) -> dict[str, dict[str, float]]:
    """The user's table, as drug -> gene -> count."""
    table = read_records(path, text=["drug", "gene"], numbers=["publications"]).dropna()
    table = table.assign(
        drug=table.drug.map(drug_key), gene=table.gene.str.casefold().map({g.casefold(): g for g in genes})
    )
    counts = {drug: table[table.drug == drug_key(drug)].groupby("gene").publications.sum().to_dict() for drug in drugs}
    if not any(counts.values()):
        raise InputError(
            f"{path.name} has no row for a drug and a gene of this experiment.",
            f"The drugs are {examples(drugs, 3)}, and the genes have names such as {examples(genes, 3)}.",
        )
    return counts


def with_pubmed_counts(genes: pd.DataFrame, locations: Locations) -> pd.DataFrame:
    from drugbench.data.pubmed import publication_counts

    asked = genes[genes.success_rate.notna() & (genes.selected >= LEAST_SELECTED)]
    counts = {
        (drug, gene): count
        for drug, rows in asked.groupby("drug")
        for gene, count in publication_counts(str(drug), list(rows.gene.unique()), locations).items()
    }
    return genes.assign(publications=[counts.get(pair) for pair in zip(genes.drug, genes.gene, strict=True)])
