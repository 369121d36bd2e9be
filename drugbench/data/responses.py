"""Response tables: screens, long or wide, and clinical outcomes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from drugbench.data.drugs import drug_key
from drugbench.data.headings import ID_COLUMNS, NAME_COLUMNS, PATIENT_COLUMNS, SUMMARIES, TISSUE_COLUMNS
from drugbench.data.measures import MEASURES, Measure
from drugbench.data.numbers import has_fractions, is_missing, mostly_numbers
from drugbench.data.settings import DataSettings
from drugbench.data.study import UNNAMED
from drugbench.data.tables import (
    columns_named,
    file_name,
    find_column,
    folded,
    known_text,
    name_key,
    plain_number,
    require_column,
    to_numbers,
)
from drugbench.errors import InputError, examples, suggestion

_MICROMOLAR = {"uM": 1.0, "nM": 1e-3, "mM": 1e3, "M": 1e6}
_MEASURE_COLUMNS = {
    "ec50": ("ec50", *(f"ec50 {unit}" for unit in _MICROMOLAR)),
    "ic50": ("ic50", *(f"ic50 {unit}" for unit in _MICROMOLAR)),
    "ln_ic50": ("ln_ic50", "ln_ic50 uM"),
    "auc": ("auc",),
    "activity_area": ("activity_area", "ActArea"),
}
_DRUG_COLUMNS = ("drug_name", "drug", "compound", "compound_name", "drug_id")
_OUTCOME_COLUMNS = ("response", "outcome", "responder", "label", "class", "value")
_NOT_DRUGS = (*ID_COLUMNS, *NAME_COLUMNS, *PATIENT_COLUMNS, *TISSUE_COLUMNS, "age", "sex", "batch", "replicate")
_GDSC_WIDE = re.compile(r"Drug_(\d+)_IC50", re.IGNORECASE)
_SUFFIXED = re.compile(r"(.+?)[_ ](ln[_ ]?IC_?50|[IE]C_?50|AUC)(?: ?\(\w+\))?(\.\d+)?", re.IGNORECASE)
_CCLE_TOP_DOSE = 8.0
_ASK_FOR_MEASURE = f"Say what it measures: add `measure:` under `data:`, with one of {', '.join(MEASURES)}."


@dataclass(frozen=True, kw_only=True)
class Responses:
    measure: Measure | None = None
    values: pd.DataFrame
    capped: pd.DataFrame | None = None
    other_measures: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    descriptions: list[str] = field(default_factory=list)
    """The table's columns that may describe samples."""
    guesses: tuple[str, ...] = ()


def _is_ccle(table: pd.DataFrame) -> bool:
    return all(find_column(table, name) for name in ("CCLE Cell Line Name", "Compound", "ActArea"))


def _is_gdsc(table: pd.DataFrame) -> bool:
    return all(find_column(table, name) for name in ("DRUG_ID", "LN_IC50"))


def _drug_column(table: pd.DataFrame, settings: DataSettings) -> str | None:
    return require_column(table, settings.drug_column) if settings.drug_column else find_column(table, *_DRUG_COLUMNS)


def _typed(name: str) -> str:
    """A name without the accidents of typing. Other punctuation counts: (+)-JQ1 and (-)-JQ1 are two compounds."""
    return re.sub(r"\s+|(?<=[a-z])-(?=\d)|\.$", "", folded(name))


def _drugs_of_rows(table: pd.DataFrame, column: str) -> tuple[pd.Series, dict[str, tuple[str, ...]]]:
    """Each row's drug. One name with several ids becomes `Name (id)`; two spellings of one name are one."""
    if (table[column] == "").any():
        line = table.index[table[column] == ""][0]
        raise InputError(f"{file_name(table)}, line {line}: `{column}` is blank.", "Name the drug on every row.")
    keys = {name: _typed(name) for name in sorted(table[column].unique(), reverse=True)}
    spellings = {key: name for name, key in keys.items()}
    names = table[column].map({name: spellings[key] for name, key in keys.items()})
    if (id_column := find_column(table, "drug_id")) in (None, column):
        return names, {}
    pairs = list(zip(names, table[id_column], strict=True))
    distinct = sorted(set(pairs))
    shared = pd.Series([name for name, _ in distinct]).value_counts() > 1
    drugs = {(name, i): f"{name} ({i})" if shared[name] else name for name, i in distinct}
    return pd.Series([drugs[pair] for pair in pairs], table.index), {drug: (i,) for (_, i), drug in drugs.items()}


def _outcome_column(table: pd.DataFrame, sample: str, settings: DataSettings) -> str:
    if settings.column:
        return require_column(table, settings.column)
    others = [column for column in table.columns if column != sample]
    candidates = others if len(others) == 1 else columns_named(table, _OUTCOME_COLUMNS)[:1]
    measured = any(columns_named(table, names) for names in _MEASURE_COLUMNS.values())
    fractional = [column for column in candidates or others if has_fractions(table[column].iloc[:200])]
    # Taken for an outcome, a screen's response would run backwards: there, higher is better.
    if 2 * len(fractional) > len(candidates or others) or (measured and not candidates):
        raise InputError(
            f"{file_name(table)} looks like a drug screen, but the config has no `measure`.",
            _ASK_FOR_MEASURE,
            "If it holds a clinical outcome in which higher is better, name that with `column:` instead.",
        )
    if candidates:
        return require_column(table, candidates[0])
    raise InputError(
        f"cannot tell which column of {file_name(table)} holds the outcome: {examples(others, 30)}.",
        "Name it with `column:` under `data:`.",
    )


def _outcomes(table: pd.DataFrame, sample: str, settings: DataSettings) -> Responses:
    column = _outcome_column(table, sample, settings)
    if re.search(r"[ie]c50|^auc$|^act(ivity)?area$", name_key(column)) and mostly_numbers(table[column]):
        raise InputError(f"`{column}` of {file_name(table)} is a screen's response, not an outcome.", _ASK_FOR_MEASURE)
    drugs = _drugs_of_rows(table, require_column(table, settings.drug_column))[0] if settings.drug_column else UNNAMED
    cells = known_text(table[column]).map(plain_number, na_action="ignore")
    rows = pd.DataFrame({"sample": table[sample], "drug": drugs, "value": cells}).dropna().sort_values("value")
    distinct = rows.assign(value=rows["value"].map(str.casefold)).drop_duplicates()
    contradictory = distinct[distinct.duplicated(["sample", "drug"], keep=False)].sort_index()
    guesses = [] if settings.column else [f"{file_name(table)}: the outcome is column `{column}`."]
    if len(contradictory):
        name = contradictory["sample"].iloc[0]
        lines = contradictory.index[contradictory["sample"] == name]
        if settings.contradictions == "error":
            raise InputError(
                f"{file_name(table)} gives {name} contradictory outcomes: "
                + examples(f"`{table[column][line]}` on line {line}" for line in lines),
                "Keep one row, choose rows with `data.where`, or set `data.contradictions: drop`.",
            )
        guesses.append(f"{file_name(table)}: {contradictory['sample'].nunique()} contradictory outcomes are missing.")
    values = rows.loc[distinct.index.difference(contradictory.index)].pivot(
        index="sample", columns="drug", values="value"
    )
    columns = sorted(set(drugs)) if settings.drug_column else [UNNAMED]
    values = values.reindex(index=sorted(set(table[sample])), columns=columns).astype(object)
    return Responses(
        values=values.rename_axis(index=None, columns=None),
        descriptions=[other for other in table.columns if other not in (sample, column)],
        guesses=tuple(guesses),
    )


def _readings(table: pd.DataFrame, column: str, measure: Measure, settings: DataSettings) -> pd.DataFrame:
    """A column as `value`, in the measure's unit, and `capped` where a cell such as `>10` gives only a bound."""
    bounds = (
        {cell for cell in table[column].unique() if cell.startswith((">", "\u2265"))}
        if measure.concentration
        else set()
    )
    capped = table[column].isin(bounds)
    cells = table[[column]].replace({cell: cell.lstrip(">=\u2265 ") for cell in bounds}) if bounds else table
    values = to_numbers(cells, column)
    if measure.concentration:
        heading = re.search(r"[ie]c50(nm|mm|m)$", name_key(column))
        factor = _MICROMOLAR[settings.unit or (heading[1][:-1] + "M" if heading else "uM")]
        values = values + np.log(factor) if measure.logged else values * factor
    if measure.concentration and not measure.logged and (values <= 0).any():
        line = values.index[values <= 0][0]
        raise InputError(
            f"{file_name(table)}, column `{column}`, line {line}: {table[column][line]} is not a concentration.",
            "If these are natural logarithms, use `measure: ln_ic50`; if the value is missing, leave it blank.",
        )
    return pd.DataFrame({"value": values, "capped": capped})


def _in_unit(micromolar: pd.Series, measure: Measure) -> pd.Series:
    return np.log(micromolar) if measure.logged else micromolar


def _top_doses(table: pd.DataFrame, measure: Measure, settings: DataSettings) -> pd.Series | None:
    """Each row's top dose in uM, where the layout gives it. CCLE does not cap EC50."""
    if _is_ccle(table) and measure.name != "ec50":
        doses = table[find_column(table, "Doses (uM)") or table.columns[0]]
        return pd.to_numeric(doses.str.rpartition(",")[2], errors="coerce").fillna(_CCLE_TOP_DOSE)
    if settings.extrapolated == "cap" and _is_gdsc(table):
        column = find_column(table, "MAX_CONC", "MAX_CONC_MICROMOLAR")
        return to_numbers(table, column) if column else None
    return None


def _users_top_doses(drugs: pd.Series, settings: DataSettings) -> pd.Series | None:
    if not isinstance(settings.top_dose_um, dict):
        return None if settings.top_dose_um is None else pd.Series(settings.top_dose_um, drugs.index)
    doses: dict[str, float] = {}
    for name, dose in settings.top_dose_um.items():
        fitting = [drug for drug in drugs.unique() if drug == name] or [
            drug for drug in drugs.unique() if drug == UNNAMED or drug_key(drug) == drug_key(name)
        ]
        if not fitting:
            raise InputError(
                f"`data.top_dose_um` names `{name}`, which was not screened.", suggestion(name, drugs.unique())
            )
        doses |= dict.fromkeys(fitting, dose)
    return drugs.map(doses).astype(float)


def _cap(rows: pd.DataFrame, top: pd.Series | None, measure: Measure) -> pd.DataFrame:
    """Nothing is known of a concentration past the top dose, except that it is past it."""
    if top is None or not measure.concentration:
        return rows
    top = _in_unit(top, measure)
    at_top = np.isclose(measure.potency(rows["value"]), measure.potency(top), rtol=0, atol=1e-3)  # Doses get rounded.
    past = (rows["value"] > top) & ~at_top
    return rows.assign(value=rows["value"].mask(past, top), capped=rows["capped"] | at_top | past)


def _spread(rows: pd.DataFrame, measure: Measure) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Samples x drugs: values, caps, and the number of pairs that were measured more than once and averaged."""
    index, columns = (pd.Index(sorted(rows[axis].unique())) for axis in ("sample", "drug"))
    # Sorted, so that the order of the file cannot change a rounding.
    rows = rows[np.isfinite(rows["value"])].sort_values("value")
    cell = index.get_indexer(rows["sample"]) * len(columns) + columns.get_indexer(rows["drug"])
    size, value = len(index) * len(columns), rows["value"].to_numpy()
    counts = np.bincount(cell, minlength=size)
    values = np.full(size, np.nan)
    values[cell] = value
    means = np.bincount(cell, measure.potency(value), size)[counts > 1] / counts[counts > 1]
    values[counts > 1] = measure.reported(means)
    capped = np.bincount(cell, rows["capped"], size) > 0
    shape = len(index), len(columns)
    return (
        pd.DataFrame(values.reshape(shape), index, columns),
        pd.DataFrame(capped.reshape(shape), index, columns),
        int(np.count_nonzero(counts > 1)),
    )


def _screen(rows: pd.DataFrame, measure: Measure, file: str, descriptions: list[str]) -> Responses:
    values, capped, repeated = _spread(rows, measure)
    guesses = []
    if repeated:
        mean = "mean on the log scale" if measure.concentration else "mean"
        guesses.append(f"{file}: {repeated} pairs of sample and drug occur more than once; each is given its {mean}.")
    if infinite := np.isinf(rows["value"]).sum():
        guesses.append(f"{file}: {infinite} infinite values count as missing; `data.top_dose_um` makes them bounds.")
    if count := int(capped.to_numpy().sum()):
        guesses.append(f"{file}: {count} values reach the top dose, and count as lower bounds at that dose.")
    return Responses(
        measure=measure,
        values=values,
        capped=capped if count else None,
        descriptions=descriptions,
        guesses=tuple(guesses),
    )


def _measured(table: pd.DataFrame, measure: Measure, settings: DataSettings, column: str | None) -> pd.DataFrame | None:
    """A measure's readings, from the given column or its own, or for IC50 from the column of its other form."""
    if column := column or find_column(table, *_MEASURE_COLUMNS[measure.name]):
        return _readings(table, require_column(table, column), measure, settings)
    twin = {"ic50": "ln_ic50", "ln_ic50": "ic50"}.get(measure.name)
    if twin and (column := find_column(table, *_MEASURE_COLUMNS[twin])):
        rows = _readings(table, column, MEASURES[twin], settings)
        return rows.assign(value=np.log(rows["value"]) if measure.logged else np.exp(rows["value"]))
    return None


def _long(table: pd.DataFrame, sample: str, measure: Measure, settings: DataSettings) -> Responses:
    drug = _drug_column(table, settings)
    drugs, synonyms = _drugs_of_rows(table, drug) if drug else (pd.Series(UNNAMED, table.index), {})
    readings = _measured(table, measure, settings, settings.column)
    if readings is None and (column := find_column(table, "value", "response")):
        readings = _measured(table, measure, settings, column)
    if readings is None:
        raise InputError(
            f"{file_name(table)} has no column for `measure: {measure.name}`; it has {examples(table.columns, 20)}.",
            "Choose another measure, or name the column with `column:` under `data:`.",
        )
    keys = {"sample": table[sample], "drug": drugs}

    def rows(readings: pd.DataFrame, measure: Measure) -> pd.DataFrame:
        readings = _cap(readings, _top_doses(table, measure, settings), measure)
        return _cap(readings, _users_top_doses(drugs, settings), measure).assign(**keys)

    measured = {name: find_column(table, *names) for name, names in _MEASURE_COLUMNS.items()}
    others = {
        name: _spread(rows(_readings(table, column, MEASURES[name], settings), MEASURES[name]), MEASURES[name])[0]
        for name, column in measured.items()
        if column and name != measure.name and (_is_ccle(table) or _is_gdsc(table))
    }
    used = {sample, drug, settings.column and find_column(table, settings.column), *measured.values()}
    screen = _screen(rows(readings, measure), measure, file_name(table), [c for c in table.columns if c not in used])
    return replace(screen, other_measures=others, synonyms=synonyms)


def _drug_columns(table: pd.DataFrame, sample: str, measure: Measure) -> dict[str, str]:
    """A wide table's columns of responses, each with its drug's name."""
    suffixed = {column: match for column in table.columns if (match := _SUFFIXED.fullmatch(column))}
    if suffixed:  # GDSC calls its logarithms IC50, and screened some drugs twice.
        wanted = {measure.name.removeprefix("ln_"), name_key(measure.name)}
        return {
            column: column if _GDSC_WIDE.fullmatch(column) else match[1] + (match[3] or "")
            for column, match in suffixed.items()
            if name_key(match[2]) in wanted
        }
    described = {sample, *columns_named(table, (*_NOT_DRUGS, *SUMMARIES)), "column 1"}
    cells = {column: table[column].unique() for column in table.columns if column not in described}
    numeric = [column for column, each in cells.items() if mostly_numbers(each) and not all(map(is_missing, each))]
    return {require_column(table, column): column for column in numeric}


def _wide(table: pd.DataFrame, sample: str, measure: Measure, settings: DataSettings) -> Responses:
    if not (drugs := _drug_columns(table, sample, measure)):
        raise InputError(
            f"{file_name(table)} has no column of numbers for `measure: {measure.name}`.",
            "Choose the measure that it holds. For clinical outcomes, leave `measure` out.",
        )
    readings = [
        _readings(table, column, measure, settings).assign(sample=table[sample], drug=drug)
        for column, drug in drugs.items()
    ]
    rows = pd.concat(readings, ignore_index=True)
    rows = _cap(rows, _users_top_doses(rows["drug"], settings), measure)
    prefixes = tuple(f"{drug}_" for column, drug in drugs.items() if column != drug)
    others = [column for column in table.columns.drop([sample, *drugs]) if not column.startswith(prefixes)]
    screen = _screen(rows, measure, file_name(table), others)
    guess = f"{file_name(table)}: each of {len(drugs)} columns of numbers is a drug."
    synonyms: dict[str, tuple[str, ...]] = {
        drug: (match[1],) for drug in drugs if (match := _GDSC_WIDE.fullmatch(drug))
    }
    return replace(screen, synonyms=synonyms, guesses=(guess, *screen.guesses))


def read_responses(table: pd.DataFrame, sample: str, settings: DataSettings) -> Responses:
    """Read a table whose column `sample` names the samples."""
    name = settings.measure
    if name is None and not settings.column and (_is_gdsc(table) or any(map(_GDSC_WIDE.fullmatch, table.columns))):
        name = "ln_ic50"
    if name is None:
        return _outcomes(table, sample, settings)
    named = any(columns_named(table, names) for names in (*_MEASURE_COLUMNS.values(), ("value", "response")))
    is_long = named or settings.column or _drug_column(table, settings)
    screen = (_long if is_long else _wide)(table, sample, MEASURES[name], settings)
    if settings.measure is None:
        return replace(screen, guesses=(f"{file_name(table)}: GDSC's layout, so ln IC50.", *screen.guesses))
    return screen


def name_drugs(screen: Responses, table: pd.DataFrame) -> Responses:
    """Name a screen's drug ids, and add synonyms, from a table such as GDSC's list of screened compounds."""
    ids, names = (table[require_column(table, *column)] for column in (["drug_id"], ["drug_name", "name", "drug"]))
    more = table[column] if (column := find_column(table, "synonyms")) else [""] * len(table)
    known = {i: (name, re.split(r"\s*,\s+|\|", other)) for i, name, other in zip(ids, names, more, strict=True)}
    id_of = {drug: screen.synonyms.get(drug, (drug,))[0] for drug in screen.values.columns}
    id_of = {drug: i for drug, i in id_of.items() if i in known}
    uses = pd.Series([known[i][0] for i in id_of.values()], dtype=object).value_counts()
    renamed, synonyms = {}, dict(screen.synonyms)
    for drug, i in id_of.items():
        name, others = known[i]
        unnamed = drug == i or _GDSC_WIDE.fullmatch(drug)
        renamed[drug] = (f"{name} ({i})" if uses[name] > 1 else name) if unnamed else drug
        synonyms.pop(drug, None)
        synonyms[renamed[drug]] = tuple(dict.fromkeys(x for x in (i, drug, name, *others) if not is_missing(x)))

    def rename(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.rename(columns=renamed).sort_index(axis=1)

    return replace(
        screen,
        values=rename(screen.values),
        capped=None if screen.capped is None else rename(screen.capped),
        other_measures={name: rename(frame) for name, frame in screen.other_measures.items()},
        synonyms=synonyms,
    )
