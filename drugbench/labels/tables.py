"""cutoffs.csv and labels.csv."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from drugbench.data.study import Study
from drugbench.labels.classes import AMBIGUOUS, CLASS_NAMES, MISSING, RESISTANT, SENSITIVE, class_sizes
from drugbench.labels.labelling import DrugLabels, Labeller


def cutoff_table(labeller: Labeller, labelled: Sequence[DrugLabels]) -> pd.DataFrame:
    measure = labeller.study.measure
    rows = []
    for one in labelled:
        screened, used = class_sizes(one.labels), class_sizes(one.labels[labeller.rows])
        rows.append(
            {
                "drug": one.drug,
                "rule": one.rule,
                "measure": measure.name if measure else "outcome",
                "resistant_cutoff": round(one.cutoffs.resistant, 7) if one.cutoffs else np.nan,
                "sensitive_cutoff": round(one.cutoffs.sensitive, 7) if one.cutoffs else np.nan,
                "n_sensitive": screened[SENSITIVE],
                "n_resistant": screened[RESISTANT],
                "n_ambiguous": screened[AMBIGUOUS],
                "n_missing": screened[MISSING],
                "n_sensitive_used": used[SENSITIVE],
                "n_resistant_used": used[RESISTANT],
                "unit": measure.potency_unit if measure else "outcome",
                "direction": "higher is more sensitive",
                "cmax_um": one.cmax.micromolar if one.cmax else np.nan,
                "cmax_source": one.cmax.source if one.cmax else "",
                "skipped": one.skipped,
            }
        )
    return pd.DataFrame(rows)


def label_table(study: Study, labelled: Sequence[DrugLabels]) -> pd.DataFrame:
    measure = study.measure
    return pd.concat(
        pd.DataFrame(
            {
                "drug": one.drug,
                "sample": study.responses.index,
                "value": study.responses[one.column].to_numpy(),
                "label": np.take(CLASS_NAMES, one.labels),
                "potency": one.potency,
                "capped": False if study.capped is None else study.capped[one.column].to_numpy(),
                "unit": measure.unit if measure else "outcome",
                "direction": measure.direction
                if measure
                else ""
                if one.rule == "outcome"
                else "higher is more sensitive",
            }
        )
        for one in labelled
    )
