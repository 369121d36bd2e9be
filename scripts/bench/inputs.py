"""The data of the benchmark, and the way from them to drugbench's own fold code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from drugbench.data.load import load_study
from drugbench.data.measures import MEASURES
from drugbench.data.settings import DataSettings, Locations
from drugbench.data.simulate import SimulatedScreen, simulate_screen
from drugbench.data.study import Study
from drugbench.experiment.config import Config
from drugbench.experiment.experiment import Experiment
from drugbench.experiment.tasks import Kind, Split
from drugbench.experiment.work import run_split
from drugbench.experiment.workload import Workload
from drugbench.labels.labelling import Labeller

DRUG = "sim-shift"
FIRST_FOLD = Split(Kind.CV, DRUG)
COHORT_SIZE = 24


def simulated_study(lines: int, genes: int, drugs: int = 14, seed: int = 0) -> Study:
    """As if read from files, which at the largest sizes would take longer to write than the models take to run."""
    screen = simulate_screen(lines, genes, drugs, seed)
    return Study(
        samples=screen.expression.index,
        genes=screen.expression.columns,
        expression=screen.expression.to_numpy().copy(order="C"),
        measure=MEASURES["ic50"],
        responses=screen.ic50,
        annotations=screen.tissues.to_frame(),
        identities=tuple(frozenset([name]) for name in screen.expression.index),
        matching=pd.DataFrame(),
    )


def read_study(data: dict[str, Any]) -> Study:
    return load_study(DataSettings(**data), Locations(offline=True))


def ccle_data(real_data: Path) -> dict[str, str]:
    return {
        "expression": str(real_data / "gdsc/expr_gdsc_6163genes.csv.gz"),
        "response": str(real_data / "ccle/CCLE_NP24.2009_Drug_data_2015.02.24.csv.gz"),
        "ids": str(real_data / "ids/Model_24Q2.csv.gz"),
        "measure": "ec50",
    }


def workload_of(study: Study, drug: str, models: Sequence[Any], **settings: Any) -> Workload:
    """What a worker would be sent for this config."""
    defaults = {"data": {"expression": "in memory"}, "labels": {"rule": "statistical"}, "controls": False}
    config = Config.model_validate(defaults | {"drugs": [drug], "models": list(models)} | settings)
    labeller = Labeller(study, config.labels, Locations(offline=True))
    experiment = Experiment(config, labeller, labeller.label_all(config.drugs))
    experiment.prepare_fit() if config.test else experiment.prepare_crossval()
    return experiment.workload


def run_models(workload: Workload, split: Split, models: Sequence[str]) -> None:
    """Selection, tuning, refit and scoring, exactly as in a run."""
    while models:
        outcomes = run_split(workload, split, models)
        if failures := [outcome for outcome in outcomes if isinstance(outcome, str)]:
            raise RuntimeError(failures[0])
        models = models[len(outcomes) :]


def write_matrix(path: Path, matrix: pd.DataFrame, separator: str = ",", digits: int = 3) -> None:
    """Several times faster than `to_csv`."""
    line = separator.join(["%s", *[f"%.{digits}f"] * matrix.shape[1]]) + "\n"
    with path.open("w") as file:
        file.write(separator.join([str(matrix.index.name or "id"), *matrix.columns]) + "\n")
        file.writelines(line % (name, *row.tolist()) for name, row in zip(matrix.index, matrix.to_numpy(), strict=True))


def write_screen(folder: Path, screen: SimulatedScreen, digits: int = 3) -> dict[str, str]:
    """Write the files, and give the `data:` block that reads them."""
    folder.mkdir(parents=True)
    write_matrix(folder / "expression.csv", screen.expression, digits=digits)
    screen.ic50.stack().rename("ic50").to_csv(folder / "response.csv")
    return {"expression": str(folder / "expression.csv"), "response": str(folder / "response.csv"), "measure": "ic50"}


def simulated_cohort(folder: Path, genes: int) -> dict[str, Any]:
    """An entry of `test:`."""
    screen = simulate_screen(COHORT_SIZE, genes, drugs=1, seed=1)
    for table in (screen.expression, screen.ic50):
        table.index = table.index.str.replace("SIM", "PATIENT")
    return {"name": "cohort", "data": write_screen(folder, screen), "labels": {"rule": "median"}}


def write_config(path: Path, **config: Any) -> Path:
    path.write_text(json.dumps(config))  # JSON is YAML.
    return path
