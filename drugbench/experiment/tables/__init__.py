"""From stored results to tables. The store is all that this needs, so it serves unfinished runs too."""

import pandas as pd

from drugbench.experiment.store import Store
from drugbench.experiment.tables import cohorts, crossval, genes
from drugbench.experiment.tables.series import Results

BUILDERS = {
    "crossval": {
        "predictions": crossval.predictions,
        "folds": crossval.folds,
        "splits": crossval.splits,
        "summary": crossval.summary,
        "balance": crossval.balance,
        "sweep": crossval.sweep,
        "by_tissue": crossval.by_tissue,
        "audit": crossval.audit,
        "genes": genes.genes,
        "stability": genes.stability,
        "agreement": genes.agreement,
        "edges": genes.edges,
        "failures": Results.failures,
    },
    "fit": {
        "models": cohorts.models,
        "test_predictions": cohorts.predictions,
        "test_summary": cohorts.summary,
        "other_drugs": cohorts.other_drugs,
        "fit_failures": Results.failures,
    },
}
STAGE_OF = {name: stage for stage, builders in BUILDERS.items() for name in builders}


def file_of(table: str) -> str:
    return "predictions.csv.gz" if table == "predictions" else f"{table}.csv"


def tabulate(store: Store, stage: str) -> dict[str, pd.DataFrame]:
    """Every table of the stage that has a row."""
    results = Results(store, stage)
    return {name: table for name, build in BUILDERS[stage].items() if len(table := build(results))}
