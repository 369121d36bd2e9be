"""One single-drug elastic-net job, from files to predictions, in drevalpy 1.6.0 and in drugbench."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from drugbench.data.simulate import simulate_screen
from scripts.bench.inputs import DRUG, write_config, write_matrix
from scripts.bench.measure import cli, program
from scripts.bench.suite import Request, Row, duration, figure, memory, print_table, verdict

LINES, LANDMARKS = 700, 978
FILE_GENES = (LANDMARKS, 6000, 20_000)
"""drevalpy reads the whole file again for each grid point, so the ratio depends on its width."""
GRID = {"alpha": [1, 0.8, 0.6, 0.4, 0.1, 0.01, 5], "l1_ratio": [0.2, 0.5, 0.9]}
"""That of drevalpy's SingleDrugElasticNet."""


def _write_data(folder: Path, genes: int) -> pd.Series:
    """The files, as drevalpy wants a custom data set. drugbench reads the same ones. Gives the response."""
    screen, data, lists = simulate_screen(LINES, genes, drugs=1), folder / "screen", folder / "meta/gene_lists"
    data.mkdir(parents=True)
    lists.mkdir(parents=True)
    response = np.log(screen.ic50[DRUG]).rename_axis("cell_line_name").rename("response")
    write_matrix(data / "gene_expression.csv", screen.expression.rename_axis("cell_line_name"))
    response.to_frame().assign(pubchem_id=DRUG).to_csv(data / "screen.csv")
    screen.tissues.rename_axis("cell_line_name").to_csv(data / "cell_line_names.csv")
    pd.DataFrame({"pubchem_id": [DRUG], "drug_name": [DRUG]}).to_csv(data / "drug_names.csv", index=False)
    landmarks = screen.expression.columns[:LANDMARKS].to_series(name="Symbol")
    landmarks.to_csv(lists / "landmark_genes.csv", index=False)
    landmarks.to_csv(lists / "landmark_genes.txt", index=False, header=False)
    return response


def _their_predictions(folder: Path) -> pd.DataFrame:
    files = sorted(folder.glob("theirs/screen/LCO/SingleDrugElasticNet/drugs/*/predictions/*.csv"))
    table = pd.concat(pd.read_csv(file).assign(fold=fold) for fold, file in enumerate(files, 1))
    return table.rename(columns={"cell_line_name": "sample"}).set_index("sample")


def _our_config(folder: Path, folds: pd.Series) -> Path:
    folds.to_csv(folder / "splits.csv")
    files = {"expression": "screen/gene_expression.csv", "response": "screen/screen.csv"}
    columns = {"sample_column": "cell_line_name", "drug_column": "pubchem_id", "column": "response"}
    return write_config(
        folder / "experiment.yaml",
        data=files | columns | {"measure": "ln_ic50"},
        labels={"rule": "statistical"},
        features={"select": "all", "within": "meta/gene_lists/landmark_genes.txt"},
        models=[{"model": "elastic_net", "grid": GRID, "tune_for": "rmse"}, "chance"],
        cv={"splits": "splits.csv"},
    )


def _rows(request: Request, python: Path) -> Iterator[Row]:
    # Start drevalpy once, so that it is not charged for compiling its modules.
    program(python, "-c", "import drevalpy.experiment")
    for genes in (genes for genes in FILE_GENES if request.wants(f"{genes} genes")):
        folder = request.scratch / str(genes)
        response = _write_data(folder, genes)
        # With -I, this file does not hide the package of the same name.
        theirs = program(python, "-I", Path(__file__).with_name("drevalpy_job.py"), folder)
        predicted = _their_predictions(folder)
        fit = f"{predicted.predictions.corr(response):.3f}"
        yield f"{genes:,}", "drevalpy", duration(theirs.cpu), memory(theirs.megabytes), fit, "", ""
        config = _our_config(folder, predicted.fold)
        for state in ("cold", "warm"):
            os.environ["DRUGBENCH_DATA"] = str(folder / f"{state}-cache")  # Both runs parse the matrix.
            ours = cli("crossval", config, "--out", folder / state, "--jobs", "1", numba_cache=folder / "numba")
            scores = pd.read_csv(folder / state / "predictions.csv.gz", index_col="sample")
            fit, ratio = f"{scores.score[scores.model == 'elastic_net'].corr(-response):.3f}", theirs.cpu / ours.cpu
            used = duration(ours.cpu), memory(ours.megabytes)
            yield f"{genes:,}", f"drugbench, {state}", *used, fit, f"{figure(ratio)}x", verdict("20x", ratio >= 20)


def run(request: Request) -> None:
    if not (environment := os.environ.get("DREVALPY_ENV")):
        print("\nSkipped drevalpy: set DREVALPY_ENV to a virtual environment that has drevalpy 1.6.0.")
        return
    print_table(
        "Against drevalpy",
        f"CPU time of the whole process, on one core. Both read the same files of {LINES} simulated lines, keep the "
        f"same {LANDMARKS} genes, tune the same {len(GRID['alpha']) * len(GRID['l1_ratio'])} grid points for RMSE "
        "in the same five outer folds, and run one naive baseline. drevalpy tunes on one validation set; drugbench "
        "tunes on five inner folds, so it fits five times as many models, and also writes metrics with intervals. "
        "Cold and warm refer to numba's cache. Pearson's r is between the held-out predictions and the response.",
        ("Genes in the file", "Tool", "Time", "Peak memory", "r", "Ratio", "Target"),
        _rows(request, Path(environment, "bin/python")),
    )
