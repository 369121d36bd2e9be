"""Folds and predictions that come from another tool."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from drugbench.data.drugs import drug_key
from drugbench.data.measures import MEASURES
from drugbench.data.tables import read_records
from drugbench.errors import InputError, examples
from drugbench.evaluation.dataset import Dataset
from drugbench.experiment.config import ModelEntry
from drugbench.experiment.tasks import Kind, Split
from drugbench.experiment.text import unescaped
from drugbench.experiment.workload import OutsideScores, Workload
from drugbench.labels.classes import CLASS_NAMES, MISSING, smaller_class

log = logging.getLogger(__name__)


def _ordinals(cells: pd.Series) -> np.ndarray:
    """1, 2, 3 ... for whatever a tool calls its folds or repeats."""
    numbers = pd.to_numeric(cells, errors="coerce")
    return pd.factorize(cells if numbers.isna().any() else numbers, sort=True)[0] + 1


def _read(path: Path, numbers: Sequence[str] = (), optional: Sequence[str] = ()) -> pd.DataFrame:
    table = read_records(path, text=["sample", "fold"], numbers=numbers, optional=["drug", "repeat", *optional])
    for name in table.columns.intersection(["sample", "fold", "drug", "repeat", *numbers]):
        if len(blank := table.index[table[name].isna()]):
            raise InputError(f"{path.name}, line {blank[0]}: `{name}` is blank.", "Fill it in, or remove the row.")
    return unescaped(table).assign(repeat=_ordinals(table["repeat"]) if "repeat" in table else 1)


def _repeats(table: pd.DataFrame, drug: str, path: Path) -> Iterator[tuple[int, pd.DataFrame]]:
    """One drug's rows in each repeat, by sample. A table without a drug column serves every drug."""
    if "drug" in table:
        names = table.drug.unique()
        table = table[table.drug.isin([drug] if drug in names else [n for n in names if drug_key(n) == drug_key(drug)])]
    if table.empty:
        raise InputError(f"{path.name} has no row for {drug}.", "Add its rows, or leave it out of `drugs`.")
    for repeat, rows in table.groupby("repeat"):
        if len(twice := rows[rows["sample"].duplicated()]):
            raise InputError(
                f"{path.name}, line {twice.index[0]}: {twice['sample'].iloc[0]} occurs twice in one repeat of {drug}.",
                "Keep one row for each drug, repeat and sample, and one model in a file.",
            )
        yield int(repeat), rows.set_index("sample")


def read_folds(path: Path, samples: pd.Index, datasets: dict[str, Dataset]) -> dict[tuple[str, int], np.ndarray]:
    table, given = _read(path), {}
    for drug, data in datasets.items():
        for repeat, rows in _repeats(table, drug, path):
            cells = rows.fold.reindex(samples).where(data.labels != MISSING).dropna()
            if cells.nunique() < 2:
                raise InputError(
                    f"{path.name} puts the samples of {drug} into {cells.nunique()} folds in repeat {repeat}.",
                    f"It has names such as {examples(rows.index, 3)}; the response file has {examples(samples, 3)}.",
                    "Name the samples as the response file does, in at least two folds.",
                )
            given[drug, repeat] = pd.Series(_ordinals(cells), cells.index).reindex(samples, fill_value=0).to_numpy()
            if not any(smaller_class(data.labels[given[drug, repeat] == fold + 1]) for fold in range(cells.nunique())):
                way_out = "For leave-one-out, use `folds: loo` in place of `splits`."
                raise InputError(f"no fold of {path.name} holds both classes of {drug}, so none has an AUC.", way_out)
            if repeat == 1 and (lost := len(data.measured) - len(cells)):
                log.warning("%s: %d samples have no fold in %s, and take no part.", drug, lost, path.name)
    return given


def _calls(rows: pd.DataFrame, path: Path) -> np.ndarray:
    words = rows.predicted.str.casefold()
    codes = words.map({name: code for code, name in enumerate(CLASS_NAMES)} | {"0": 0, "1": 1})
    if len(unknown := words[codes.isna() & words.notna()].unique()):
        way_out = "Write `sensitive`, `resistant` or `ambiguous`."
        raise InputError(f"{path.name} has {examples(unknown)} under `predicted`.", way_out)
    return codes.fillna(MISSING).to_numpy(np.int8)


def read_predictions(
    entry: ModelEntry, path: Path, samples: pd.Index, workload: Workload
) -> dict[tuple[str, int], OutsideScores]:
    """Another tool's scores, once it is certain that they were made on this experiment's folds."""
    table, found = _read(path, numbers=["score"], optional=["predicted"]), {}
    way_out = "Make the predictions on this run's splits.csv, or give the other tool's folds as `cv.splits`."
    for drug, data in workload.datasets.items():
        by_repeat = dict(_repeats(table, drug, path)) if data.has_classes else {}
        for repeat in range(1, (workload.config.cv.repeats or 1) + 1) if by_repeat else ():
            if repeat not in by_repeat:
                raise InputError(f"{path.name} has no repeat {repeat} of {drug}.", "Add it, or lower `cv.repeats`.")
            rows, folds = by_repeat[repeat].reindex(samples), workload.partition(Split(Kind.CV, drug, "", repeat)).folds
            if len(absent := samples[(folds > 0) & rows.score.isna().to_numpy()]):
                raise InputError(f"{path.name} has no score for {examples(absent)} ({drug}, repeat {repeat}).", way_out)
            pairs = set(zip(rows.fold[folds > 0], folds[folds > 0], strict=True))
            if not len(pairs) == len({theirs for theirs, _ in pairs}) == len({ours for _, ours in pairs}):
                raise InputError(f"{path.name} was made on other folds ({drug}, repeat {repeat}).", way_out)
            scores = rows.score.to_numpy()
            calls = _calls(rows, path) if "predicted" in rows else np.full(len(rows), MISSING, dtype=np.int8)
            if "predicted" in rows and 0 < (calls[folds > 0] == MISSING).sum() < (folds > 0).sum():
                raise InputError(f"{path.name} has blanks under `predicted`.", "Fill them in, or remove the column.")
            if entry.measure:
                measure = MEASURES[entry.measure]
                if data.measure is None or measure.potency_unit != data.measure.potency_unit or data.cutoffs is None:
                    raise InputError(f"{entry.name} predicts {measure.name}, which is not this experiment's measure.")
                with np.errstate(all="ignore"):
                    scores = measure.potency(scores)
                if not np.isfinite(scores[folds > 0]).all():
                    raise InputError(f"{path.name} has an {measure.name} of zero or less.", "Is it `measure: ln_ic50`?")
                calls = data.cutoffs.classify(scores)
            found[drug, repeat] = OutsideScores(scores, calls)
    return found
