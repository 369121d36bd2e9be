import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import drugbench
from drugbench.data.simulate import simulate_screen
from drugbench.experiment.folder import RunFolder

HOSTILE = ["<script>document.title='hacked'</script>", "=1+1", "../x", "5-FU/LV", r"$\frac$ & 50%_{", "[a](b)|*c*"]


def bayes(name, select, count):
    return {"model": "gaussian_nb", "name": name, "features": {"select": select, "count": count}}


@pytest.fixture(scope="session")
def screen():
    return simulate_screen(lines=120, genes=60, drugs=12)


@pytest.fixture(scope="session")
def config(screen, tmp_path_factory):
    """`good` sees every gene, and `poor` one drawn at random. All drugs but sim-network and sim-noise can be learnt."""
    return {
        "data": screen.write(tmp_path_factory.mktemp("screen")),
        "drugs": ["sim-shift", "sim-noise"],
        "labels": {"rule": "threshold", "threshold": [0.9, 1.1]},
        "models": [bayes("good", "all", 1), bayes("poor", "random", 1)],
        "controls": False,
        "cv": {"folds": 5, "repeats": 2},
    }


@pytest.fixture(scope="session")
def crossval(config, tmp_path_factory):
    """Cross-validate the config with some changes, into a folder of this name."""

    def run(name="run", **changes):
        return drugbench.crossval(config | changes, out=tmp_path_factory.mktemp("runs") / name, jobs=1, quiet=True).path

    return run


@pytest.fixture(scope="session")
def two_drugs(crossval):
    return crossval("two")


@pytest.fixture(scope="session")
def ten_drugs(crossval, screen):
    drugs = [drug for drug in screen.ic50 if "shift" in drug]
    return crossval("ten", drugs=drugs, controls=True, cv={"folds": 4, "repeats": 1})


@pytest.fixture(scope="session")
def hostile_names():
    return HOSTILE


@pytest.fixture(scope="session")
def hostile(config, screen, tmp_path_factory):
    """A whole run with the side studies, whose drugs and models have names that want to be code."""
    folder = tmp_path_factory.mktemp("hostile")
    screen.ic50.iloc[:, 3:9].set_axis(HOSTILE, axis=1).to_csv(folder / "response.csv")
    genes = {"drug": "=1+1", "gene": screen.expression.columns, "publications": [n**2 for n in range(60)]}
    pd.DataFrame(genes).to_csv(folder / "papers.csv", index=False)
    network = {"model": "nbc_ridge", "name": "../<b>net", "grid": {"threshold": [0.3, 0.5]}, "features": {"count": 8}}
    changes = {
        "data": config["data"] | {"response": str(folder / "response.csv")},
        "drugs": HOSTILE,
        "models": [bayes("@good", "all", 1), network],
        "controls": True,
        "cv": {"folds": 3, "inner_folds": 2, "repeats": 1},
        "studies": {"sweep": True, "by_tissue": True, "genes": True, "publications": str(folder / "papers.csv")},
    }
    return drugbench.run(config | changes, out=folder / "run", jobs=1, quiet=True).path


@pytest.fixture(scope="session")
def trial(config, screen, tmp_path_factory):
    """The last 40 lines as a cohort. Its first two samples of a class come from one patient."""
    folder = tmp_path_factory.mktemp("trial")
    screen.expression[:80].to_csv(folder / "train.csv")
    patients = screen.expression[80:].rename(index=lambda name: f"P{name[-3:]}")
    patients.to_csv(folder / "patients.csv")
    responded = screen.ic50["sim-shift"][80:].to_numpy() < 1
    outcomes = pd.DataFrame({"sample": patients.index, "response": responded.astype(int), "patient": patients.index})
    outcomes.loc[outcomes.index[responded][:2], "patient"] = "twice"
    outcomes.to_csv(folder / "outcomes.csv", index=False)
    cohort = {
        "name": "trial",
        "data": {
            "expression": str(folder / "patients.csv"),
            "response": str(folder / "outcomes.csv"),
            "column": "response",
        },
        "labels": {"rule": "outcome", "sensitive": ["1"], "resistant": ["0"]},
    }
    changes = {
        "data": config["data"] | {"expression": str(folder / "train.csv")},
        "drugs": ["sim-shift"],
        "models": ["ridge", "link_a1_ridge", bayes("poor", "random", 1)],
        "test": [cohort],
        "train_fractions": [1, 0.9, 0.8, 0.7, 0.6],
        "audit": {"other_drugs": 2},
    }
    return drugbench.fit(config | changes, out=folder / "run", jobs=1, quiet=True).path


@pytest.fixture
def interrupted(tmp_path):
    """A copy of a run that stopped before the tasks that an SQL condition picks, or in which they failed."""

    def copy(run, condition, error=None):
        path = shutil.copytree(run, tmp_path / "interrupted")
        with closing(sqlite3.connect(path / "drugbench.sqlite")) as db, db:
            db.execute(f"DELETE FROM results WHERE key IN (SELECT key FROM tasks WHERE {condition})")
            if error:
                db.execute(f"INSERT INTO failures SELECT key, ? FROM tasks WHERE {condition}", [error])
        for stage in ("crossval", "fit"):
            RunFolder.open(path).remove(stage)
        return path

    return copy
