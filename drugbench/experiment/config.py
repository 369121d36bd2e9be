"""The schema of an experiment file. Each description is that key's line in the manual."""

import json
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, field_validator, model_validator

from drugbench.data.settings import DataSettings, MeasureName, OneOrMore, Positive, Settings
from drugbench.experiment.yaml_text import natural
from drugbench.labels.settings import LabelSettings

Names = Annotated[list[str], OneOrMore]
Count = Annotated[int, Field(ge=0)]
Selector = Literal["chi2", "chi2_sums", "variance", "random", "all", "auc", "core_markers"]
MOST_REPEATS = 10_000


class FeatureSettings(Settings):
    """Gene selection, redone in every inner and outer fold."""

    select: Selector | None = Field(
        None,
        description="`chi2`, `chi2_sums`, `variance`, `random`, `all`, `auc` or `core_markers`. "
        "By default each model uses its paper's.",
    )
    count: int | None = Field(None, ge=1, description="How many genes to keep. By default 100, and 30 for FloWPS.")
    within: str | None = Field(None, description="Choose only among this gene list: a path or a catalogue name.")


class ModelEntry(Settings):
    """A model. Its name alone is short for `{model: NAME}`."""

    model: str | None = Field(None, description="A name from `drugbench models`, or `module.Class`.")
    name: str = Field("", description="Its name in the results. By default `model`.")
    params: Annotated[dict[str, Any], BeforeValidator(natural)] = Field(
        {}, description="Fixed parameters of the estimator. They leave the default grid."
    )
    grid: Annotated[
        dict[str, Annotated[list[Any], OneOrMore, Field(min_length=1)]] | None, BeforeValidator(natural)
    ] = Field(None, description="Values to tune over, in place of the default ones of those parameters. `{}`: none.")
    tune_for: Literal["bac", "auc", "rmse"] = Field(
        "bac", description="What the grid is tuned for in the inner folds: `bac`, `auc`, or for a regressor `rmse`."
    )
    features: FeatureSettings = Field(FeatureSettings(), description="Overrides the experiment's `features`.")
    related_drugs: Count | Names = Field(
        12,
        union_mode="left_to_right",
        description="For multi-drug models: these drugs, or this many that correlate best in the training set.",
    )
    predictions: str | None = Field(None, description="In place of `model`: a table of another tool's scores.")
    measure: MeasureName | None = Field(
        None, description="With `predictions`: the scores are predicted responses in this measure."
    )

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, entry: Any) -> Any:
        entry = {"model": entry} if isinstance(entry, str) else entry
        return {"name": entry.get("model") or ""} | entry if isinstance(entry, dict) else entry

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if bool(self.model) == bool(self.predictions) or not self.name:
            raise ValueError("give either `model`, or `name` with `predictions`")
        try:
            json.dumps([self.params, self.grid])
        except TypeError as error:
            raise ValueError(f"`params` and `grid` take numbers, text and lists only: {error}") from None
        if self.measure and self.model:
            raise ValueError("`measure` describes `predictions`. For the response, set it under `data`")
        return self


class CvSettings(Settings):
    """Repeated, stratified, nested cross-validation."""

    folds: int | Literal["loo", "tissue"] = Field(
        5, description="The number of outer folds; `loo` for leave-one-out, or `tissue` to leave each tissue out."
    )
    inner_folds: int = Field(5, ge=2, le=100, description="The folds in which a grid is tuned.")
    repeats: int | None = Field(
        None,
        ge=1,
        le=MOST_REPEATS,
        description="By default 10, or all that `splits` has. `loo` and `tissue` always have 1.",
    )
    group_by: str = Field(
        "auto", description="An annotation whose samples stay in one fold. `auto`: `patient`, if known. `none`: off."
    )
    splits: str | None = Field(None, description="A table of folds to use, laid out like splits.csv.")

    @field_validator("folds", mode="before")
    @classmethod
    def _check_folds(cls, folds: Any) -> Any:
        if folds not in ("loo", "tissue") and not (str(folds).isdecimal() and 2 <= int(folds) <= 100):
            raise ValueError(f"`{folds}` is no way to split. Give a number from 2 to 100, `loo` or `tissue`")
        return folds

    @model_validator(mode="after")
    def _has_one_source_of_folds(self) -> Self:
        if self.splits and not isinstance(self.folds, int):
            raise ValueError(f"`splits` and `folds: {self.folds}` both say how to split. Keep one")
        return self


class CohortSettings(Settings):
    """A test cohort or a second screen, scored by `fit`."""

    name: str = Field(min_length=1, description="Its name in the results.")
    data: DataSettings = Field(description="As the experiment's `data`.")
    labels: LabelSettings | None = Field(
        None, description="As the experiment's `labels`. By default the catalogue's, or for a screen the experiment's."
    )
    drug: str | None = Field(None, description="The training drug that these patients took. By default each in turn.")
    shared_samples: Literal["remove", "keep"] | None = Field(
        None,
        description="`remove` or `keep` the training samples that are in this cohort too. By default they are removed, "
        "and a shared name that may be a coincidence, such as `P01`, is an error.",
    )


class ShambhalaSettings(Settings):
    """The two sets of Shambhala-2."""

    calibration: str | None = Field(None, description="The matrix P. By default the training data.")
    reference: str | None = Field(None, description="The definitive matrix Q. By default the training data.")


class AuditSettings(Settings):
    """Checks on the results. None of them enters summary.csv."""

    selection_leak: bool = Field(False, description="Also choose genes on all samples, with true and shuffled labels.")
    permutations: int = Field(0, ge=0, le=100_000, description="Rerun this often on shuffled labels, for a p-value.")
    other_drugs: Annotated[StrictBool | Count | Names, BeforeValidator(natural)] = Field(
        False,
        union_mode="left_to_right",
        description="Score each cohort with models of the screen's other drugs: `true`, a number of them, or names.",
    )


class StudySettings(Settings):
    """The side studies of Kim et al. 2016."""

    sweep: bool = Field(False, description="Score every grid point in the outer folds, without tuning.")
    by_tissue: bool = Field(False, description="Cross-validate within each tissue that is large enough.")
    genes: bool = Field(False, description="For NBC: each gene's success rate, and the two class networks.")
    publications: str | None = Field(
        None, description="With `genes`: a table with `drug`, `gene` and `publications`, or `pubmed` to look them up."
    )

    @model_validator(mode="after")
    def _has_genes_to_look_up(self) -> Self:
        if self.publications and not self.genes:
            raise ValueError("`publications` are set beside the genes' success rates. Add `genes: true`")
        return self


class Config(Settings):
    """An experiment."""

    data: DataSettings = Field(description="The training data.")
    drugs: Names = Field([], description="By default every drug. For a table with one response, that response's name.")
    labels: LabelSettings | None = Field(None, description="How responses become classes. By default `cmax`.")
    features: FeatureSettings = Field(FeatureSettings(), description="Gene selection for all models.")
    models: Annotated[list[ModelEntry], OneOrMore] = Field([], description="The models to compare.")
    controls: bool = Field(True, description="Add `chance` and `tissue_only` to cross-validation if tissues are known.")
    cv: CvSettings = Field(CvSettings(), description="The cross-validation.")
    seed: int = Field(0, description="Every random choice derives from it.")
    equalize_classes: bool = Field(False, description="Thin the larger class of each training set, for classifiers.")
    balance_factors: Annotated[list[Positive], OneOrMore] = Field(
        [], description="For each B, also cross-validate the threshold that minimises B x FP + FN."
    )
    feature_importance: bool = Field(False, description="Gene importance for the FloWPS family, and its agreement.")
    test: Annotated[list[CohortSettings], OneOrMore] = Field([], description="The cohorts that `fit` scores.")
    harmonize: Literal["combat", "zscore", "quantile", "rank", "shambhala", "none"] = Field(
        "combat", description="`combat`, `zscore`, `quantile`, `rank`, `shambhala` or `none`."
    )
    shambhala: ShambhalaSettings = Field(ShambhalaSettings(), description="For `harmonize: shambhala`.")
    min_gene_coverage: float = Field(
        0.2, gt=0, le=1, description="The share of the training genes that a cohort must have."
    )
    train_fractions: Annotated[list[Annotated[float, Field(gt=0, le=1)]], OneOrMore] = Field(
        [1.0], min_length=1, description="Score the cohorts after training on each of these shares of the lines."
    )
    audit: AuditSettings = Field(AuditSettings(), description="Checks on the results.")
    studies: StudySettings = Field(StudySettings(), description="Side studies.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for key in ("models", "test"):
            name, count = max(Counter(e.name for e in getattr(self, key)).items(), key=lambda c: c[1], default=("", 0))
            if count > 1:
                raise ValueError(f"`{key}` lists {name} twice. Give each entry its own `name`")
        if not self.test and (self.audit.other_drugs or self.train_fractions != [1]):
            raise ValueError("`audit.other_drugs` and `train_fractions` are about test cohorts. Add one under `test`")
        if self.shambhala != ShambhalaSettings() and self.harmonize != "shambhala":
            raise ValueError("the `shambhala` sets are used only with `harmonize: shambhala`. Add that, or remove them")
        return self

    @property
    def calls_for_crossval(self) -> bool:
        asked = self.model_fields_set & {"cv", "studies", "balance_factors", "feature_importance"}
        imports = any(entry.predictions for entry in self.models)
        return bool(not self.test or asked or imports or self.audit.selection_leak or self.audit.permutations)
