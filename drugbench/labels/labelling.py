"""Label each drug of a Study by the rule of a `labels:` block."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from drugbench.data.drugs import drug_key, find_drug
from drugbench.data.settings import Locations
from drugbench.data.study import UNNAMED, Study
from drugbench.errors import InputError, suggestion
from drugbench.labels import cutoffs as rules
from drugbench.labels.classes import AMBIGUOUS, MISSING, RESISTANT, SENSITIVE, Cutoffs, class_sizes
from drugbench.labels.outcomes import counted, match_outcomes, numeric_outcomes
from drugbench.labels.settings import LabelSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class DrugLabels:
    """One drug's labels and potencies, for every sample of the response file."""

    drug: str
    column: str
    rule: str
    labels: np.ndarray
    potency: np.ndarray
    """All NaN for yes/no outcomes."""
    cutoffs: Cutoffs | None = None
    cmax: rules.Cmax | None = None
    skipped: str = ""
    """Why its classes cannot be learned or scored, if so."""


def choose_drugs(study: Study, wanted: Sequence[str]) -> dict[str, str]:
    """Each drug's name in the results -> its column. With none wanted, every drug."""
    columns = list(study.responses.columns)
    if columns == [UNNAMED] and wanted:
        if len(wanted) > 1:
            raise InputError(
                f"`drugs` lists {len(wanted)} drugs, but the response table has one response and no drug column.",
                "List one name, or set `data.drug_column`.",
            )
        return {wanted[0]: UNNAMED}
    chosen = {}
    for name in wanted or columns:
        if (column := name if name in columns else find_drug(name, study)) is None:
            raise InputError(f"`drugs` lists {name}, which is not in the response table.", suggestion(name, columns))
        chosen[column] = column
    return chosen


class Labeller:
    """Applies one `labels:` block to the drugs of one Study."""

    def __init__(self, study: Study, settings: LabelSettings | None, locations: Locations) -> None:
        self.study, self.locations = study, locations
        given = settings.model_dump(exclude_unset=True) if settings else {}
        self.settings = LabelSettings(**(given if "rule" in given else {**(study.default_labels or {}), **given}))
        self.rows = study.responses.index.get_indexer(study.samples)
        """Where the samples with expression lie among those of the response file."""
        self._check_rule()

    def _check_rule(self) -> None:
        rule, measure = self.settings.rule, self.study.measure
        if measure is None and rule in ("cmax", "published"):
            raise InputError(
                f"`rule: {rule}` needs concentrations, but without `measure` the responses are clinical outcomes.",
                f"Their values are {counted(self.study.responses.iloc[:, 0])}.",
                "Add `labels: {rule: outcome, sensitive: [...], resistant: [...]}`, or `measure:` under `data:`.",
            )
        if measure and rule in ("cmax", "published") and not measure.concentration:
            raise InputError(
                f"`rule: {rule}` needs concentrations, but the measure is {measure.name}.",
                "Set `labels: {rule: statistical}`, or use `median` or `threshold`.",
            )
        if measure and rule == "outcome":
            raise InputError(
                f"`rule: outcome` is for clinical outcomes, but the measure is {measure.name}.",
                "Remove `measure`, or choose another rule.",
            )

    @cached_property
    def _cmax(self) -> dict[str, rules.Cmax]:
        return rules.known_cmax(self.settings, self.locations)

    @cached_property
    def _published(self) -> dict[str, Cutoffs]:
        return rules.published()

    def label(self, drug: str, column: str) -> DrugLabels:
        labelled = (self._by_outcome if self.settings.rule == "outcome" else self._by_cutoffs)(drug, column)
        sizes, least = class_sizes(labelled.labels[self.rows]), self.settings.min_per_class
        if labelled.skipped or sizes[:AMBIGUOUS].min() >= least:
            return labelled
        return replace(
            labelled,
            skipped=f"it has {sizes[SENSITIVE]} sensitive and {sizes[RESISTANT]} resistant samples with expression, "
            f"and labels.min_per_class is {least}",
        )

    def _by_outcome(self, drug: str, column: str) -> DrugLabels:
        outcomes = self.study.responses[column]
        labels = match_outcomes(outcomes, self.settings)
        if len(unlisted := outcomes[(labels == MISSING) & outcomes.notna()]):
            log.warning("%s: outcomes in neither list count as missing: %s.", drug, counted(unlisted))
        return DrugLabels(drug=drug, column=column, rule="outcome", labels=labels, potency=np.full(len(labels), np.nan))

    def _by_cutoffs(self, drug: str, column: str) -> DrugLabels:
        study, rule = self.study, self.settings.rule
        values = study.responses[column]
        potency = study.measure.potency(values.to_numpy(float)) if study.measure else numeric_outcomes(values, rule)
        keys = [drug_key(name) for name in (drug, *study.synonyms.get(column, ()))]
        cmax = next((self._cmax[key] for key in keys if key in self._cmax), None) if rule == "cmax" else None
        if rule == "cmax" and cmax is None:
            rule = "statistical"
        unsplit = np.where(np.isnan(potency), MISSING, AMBIGUOUS).astype(np.int8)
        labelled = DrugLabels(drug=drug, column=column, rule=rule, labels=unsplit, potency=potency, cmax=cmax)
        try:
            cutoffs = self._cutoffs(rule, potency[~np.isnan(potency)], keys, cmax)
        except rules.NoCutoffsError as reason:
            return replace(labelled, skipped=str(reason))
        labels = cutoffs.classify(potency)
        if study.capped is not None:
            # The true concentration lies somewhere above the cap, so nothing shows that such a line is sensitive.
            labels[study.capped[column].to_numpy(bool) & (labels == SENSITIVE)] = AMBIGUOUS
        return replace(labelled, labels=labels, cutoffs=cutoffs)

    def _cutoffs(self, rule: str, potency: np.ndarray, keys: list[str], cmax: rules.Cmax | None) -> Cutoffs:
        if cmax:
            return rules.clinical(cmax.micromolar, self.settings.margin)
        if rule == "threshold":
            return rules.threshold(self.settings.threshold, self.study.measure)
        if rule == "published":
            for key in keys:
                if key in self._published:
                    return self._published[key]
            raise rules.NoCutoffsError("it is not in Table 5 of Kim et al. 2016")
        return rules.median(potency) if rule == "median" else rules.statistical(potency)

    def label_all(self, wanted: Sequence[str]) -> list[DrugLabels]:
        """Label the wanted drugs, and say which have no Cmax."""
        labelled = [self.label(drug, column) for drug, column in choose_drugs(self.study, wanted).items()]
        screened = {*self.study.responses.columns, *wanted, *chain(*self.study.synonyms.values())}
        keys = set(map(drug_key, screened))
        for name in (name for name in self.settings.cmax_um if drug_key(name) not in keys):
            raise InputError(
                f"labels.cmax_um names {name}, which was not screened.", suggestion(name, sorted(screened))
            )
        if self.settings.rule == "cmax" and (unknown := [one.drug for one in labelled if one.cmax is None]):
            log.warning(
                "No Cmax is known for %s, so the cutoffs are statistical. Give yours in labels.cmax_um.",
                ", ".join(unknown),
            )
        return labelled


def skipped_everything(labelled: Sequence[DrugLabels]) -> InputError:
    return InputError(
        "no drug has enough of both classes.",
        *(f"{one.drug}: {one.skipped}." for one in labelled[:10]),
        "Choose another `labels.rule` (such as `statistical` or `median`), or lower `labels.min_per_class`.",
    )
