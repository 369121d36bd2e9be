import gc
import logging
import signal
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from drugbench.cli import main
from drugbench.data.simulate import simulate_screen


@pytest.fixture(scope="session")
def screen():
    return simulate_screen(lines=100, genes=120, drugs=5)


@pytest.fixture
def config(screen, tmp_path, monkeypatch):
    """A small experiment on files of its own, in the working directory."""
    monkeypatch.chdir(tmp_path)
    return {
        "data": screen.write(tmp_path),
        "drugs": ["sim-shift"],
        "labels": {"rule": "threshold", "threshold": [0.8, 1.25]},
        "features": {"count": 15},
        "models": ["gaussian_nb"],
        "controls": False,
        "cv": {"folds": 4, "inner_folds": 3, "repeats": 1},
    }


@pytest.fixture
def trial(config, screen, tmp_path):
    """The same experiment with its last 30 lines as a cohort of patients, measured on a shifted platform."""
    screen.expression[:70].to_csv("train.csv")
    patients = (screen.expression[70:] * 1.2 + 1).rename(index=lambda name: f"P{name[-3:]}").iloc[:, :9:-1]
    patients.T.to_csv("patients.csv")
    potency = 1 / screen.ic50["sim-shift"][70:].to_numpy()
    outcomes = {"sample": patients.index, "response": ["CR" if p > 1 else "PD" for p in potency], "months": potency}
    pd.DataFrame(outcomes).to_csv("outcomes.csv", index=False)
    cohort = {
        "name": "trial",
        "data": {"expression": "patients.csv", "response": "outcomes.csv", "column": "response"},
        "labels": {"rule": "outcome", "sensitive": ["CR"], "resistant": ["PD"]},
    }
    del config["cv"]
    return config | {"data": config["data"] | {"expression": "train.csv"}, "models": ["ridge"], "test": [cohort]}


@pytest.fixture
def saved(tmp_path):
    """Write a config to a file."""

    def save(config, name="experiment.yaml"):
        (tmp_path / name).write_text(config if isinstance(config, str) else yaml.safe_dump(config))
        return str(tmp_path / name)

    return save


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(logging, "raiseExceptions", True)
    monkeypatch.setattr(logging.getLogger("drugbench"), "handlers", [])

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["drugbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code or 0, out=out, err=err)

    return run


@pytest.fixture
def contents():
    """The bytes of every table in a run folder."""
    return lambda folder: {path.name: path.read_bytes() for path in folder.glob("*.csv*")}
