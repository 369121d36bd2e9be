"""The tables of `fit`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from drugbench.evaluation.cohort import cohort_figures, per_patient
from drugbench.evaluation.intervals import auc_interval
from drugbench.experiment.tables.series import Results, Series
from drugbench.experiment.tasks import Kind, Result
from drugbench.experiment.text import file_name
from drugbench.labels.classes import CLASS_NAMES


class Target(NamedTuple):
    """One model of one drug, and the truth that a cohort holds for it."""

    cohort: str
    series: Series
    truth: pd.DataFrame
    others: list[str]

    @property
    def names(self) -> dict[str, str]:
        return {"cohort": self.cohort, **self.series.names}

    def patients(self, result: Result) -> pd.DataFrame:
        return per_patient(self.truth.assign(score=result.scored["score"][0], call=result.scored["call"][0]))


def _targets(results: Results) -> Iterator[Target]:
    for name, cohort in results.context["cohorts"].items():
        for drug, outcome in cohort["drugs"].items():
            columns = {key: outcome[key] for key in ("label", "value", "potency")}
            truth = pd.DataFrame({"sample": cohort["samples"], "patient": cohort["patients"], **columns})
            for model in results.models:
                if series := results.find(Kind.TEST, drug, name, model):
                    yield Target(name, series, truth.astype({"potency": float}), outcome["others"])


def model_file(drug: str, model: str) -> str:
    return f"models/{file_name(drug)}.{file_name(model)}.zip"


def models(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **series.names,
            "file": model_file(series.drug, series.model),
            "n_train_used": result.details["n_train"],
            "parameters": results.parameters(series.model, result),
        }
        for series in results.of(Kind.FINAL)
        for _, result in series.done
    )


def predictions(results: Results) -> pd.DataFrame:
    tables = []
    for target in _targets(results):
        for split, result in target.series.done:
            truth, scored = target.truth, result.scored[0]
            columns = {
                "train_fraction": split.fraction,
                "sample": truth["sample"],
                "patient": truth.patient,
                "value": truth.value,
                "label": np.take(CLASS_NAMES, truth.label),
                "score": scored["score"],
                "predicted": np.take(CLASS_NAMES, scored["call"]),
                "unit": results.models[target.series.model]["unit"],
            }
            tables.append(pd.DataFrame(target.names | columns))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _other_aucs(results: Results, target: Target) -> Iterator[dict[str, Any]]:
    for other in target.others:
        series = results.find(Kind.TEST, other, target.cohort, target.series.model)
        for split, result in series.done if series else ():
            if split.fraction == results.context["largest_fraction"]:
                patients = target.patients(result)
                area = auc_interval(patients.label.to_numpy(), patients.score.to_numpy())
                yield target.names | {"trained_on": other} | area.columns("auc")


def other_drugs(results: Results) -> pd.DataFrame:
    """How well models of the screen's other drugs predict each cohort."""
    return pd.DataFrame(row for target in _targets(results) for row in _other_aucs(results, target))


def summary(results: Results) -> pd.DataFrame:
    rows = []
    for target in _targets(results):
        series = target.series
        by_size = [target.patients(result) for _, result in series.done]
        mauc = auc_interval(by_size[0].label.to_numpy(), np.array([patients.score for patients in by_size]))
        others = np.array([row["auc"] for row in _other_aucs(results, target)])
        for (split, result), patients in zip(series.done, by_size, strict=True):
            row: dict[str, Any] = {"train_fraction": split.fraction, "n_train_used": result.details["n_train"]}
            row |= cohort_figures(patients) | mauc.columns("mauc")
            if len(others) and not np.isnan(row["auc"]):
                row["other_drugs"], row["other_drugs_median_auc"] = len(others), np.median(others)
                row["other_drugs_as_good"] = (others >= row["auc"]).sum()
            row["parameters"] = results.parameters(series.model, result)
            row["complete"] = series.complete
            row["sees_test_expression"] = results.models[series.model]["sees_cohort"] or results.context["joint"]
            rows.append(target.names | row)
    return pd.DataFrame(rows)
