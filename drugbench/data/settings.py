"""The `data:` block of an experiment."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

Scale = Literal["auto", "as_is", "linear", "counts"]
MeasureName = Literal["ec50", "ic50", "ln_ic50", "auc", "activity_area"]


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _condition(value: str) -> str:
    if len(value) > 2 and value[0] == value[-1] == "/":
        _compiles(value[1:-1])
    return value


OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Pattern = Annotated[str, AfterValidator(_compiles)]
Values = Annotated[list[Annotated[str, AfterValidator(_condition)]], OneOrMore, Field(min_length=1)]


class Settings(BaseModel):
    """A block of the config. Each field's description is its line in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class DataSettings(Settings):
    """Where one data set lies, and how to read it."""

    expression: str = Field(description="The expression matrix: a path or a catalogue name.")
    response: str | None = Field(None, description="The response or outcome table: a path or a catalogue name.")
    measure: MeasureName | None = Field(
        None, description="What the response measures. Leave it out for clinical outcomes."
    )
    column: str | None = Field(None, description="The column that holds the response.")
    scale: Scale = Field("auto", description="`auto`, `as_is`, `linear` or `counts`.")
    ids: str | None = Field(None, description="A table that translates between sample ids, such as `depmap-models`.")
    annotations: str | None = Field(None, description="A table of facts about samples, such as tissue and patient.")
    where: dict[str, Values | None] = Field(
        {}, description="Keep the samples whose annotation has one of these values; null lifts a cohort's own filter."
    )
    views: dict[str, str] = Field({}, description="Further feature tables by name, such as mutations; never logged.")
    sample_column: str | None = Field(None, description="The response table's column of sample names.")
    sample_pattern: Pattern | None = Field(
        None, description="A regular expression whose first group cuts the sample's name out of that column."
    )
    drug_column: str | None = Field(None, description="A long response table's column of drug names.")
    tissue_column: str | None = Field(None, description="The annotation that gives each sample's tissue.")
    patient_column: str | None = Field(None, description="The annotation that gives each sample's patient or donor.")
    patient_pattern: Pattern | None = Field(
        None, description="A regular expression whose first group cuts the patient out of that, or the name."
    )
    unit: Literal["uM", "nM", "mM", "M"] | None = Field(
        None, description="The unit of the concentrations; by default the one in the column's heading, or else uM."
    )
    top_dose_um: Positive | dict[str, Positive] | None = Field(
        None, description="The highest dose tested, for all drugs or by drug. Values that reach it are lower bounds."
    )
    extrapolated: Literal["cap", "keep"] = Field(
        "cap",
        description="GDSC's IC50s past `MAX_CONC`: `cap` makes them lower bounds at that dose; `keep` trusts them.",
    )
    contradictions: Literal["error", "drop"] = Field(
        "error", description="What to do about a sample with contradictory outcomes: stop, or count it as missing."
    )
    drug_names: str | None = Field(
        None, description="A table that names a screen's drug ids, such as `gdsc-compounds`."
    )
    gene_ids: str | None = Field(None, description="A table of symbols, aliases, Entrez and Ensembl ids: `gene-ids`.")
    probes: str | None = Field(
        None,
        description="Probes to genes: a table, a GEO platform such as `GPL96`, or `keep` to use probes as they are.",
    )


class Locations(Settings):
    """How names in a config become files."""

    base: Path = Path()
    """The folder that paths are relative to."""
    offline: bool = False
