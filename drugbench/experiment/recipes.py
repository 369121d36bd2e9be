"""From an entry of `models:` to a Recipe."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

from drugbench.errors import InputError, suggestion
from drugbench.evaluation.recipe import Recipe, Selection
from drugbench.experiment.config import FeatureSettings, ModelEntry
from drugbench.experiment.user_code import UserCode
from drugbench.models.definition import Learns, ModelDefinition
from drugbench.models.registry import MODELS

MOST_GRID_POINTS = 10_000


def names_code(value: Any) -> bool:
    """Whether a model entry, or anything inside it, names a class to import."""
    if isinstance(value, Mapping):
        return "." in str(value.get("model", "")) or any(map(names_code, value.values()))
    return isinstance(value, list) and any(map(names_code, value))


def _built(value: Any, code: UserCode) -> Any:
    """A parameter may itself be an estimator, written `{model: module.Class, params: ...}`."""
    if isinstance(value, Mapping) and "." in str(value.get("model", "")):
        return _instance(value["model"], value.get("params", {}), code)
    if isinstance(value, Mapping):  # Keys are read as text, but those of `class_weight` are the labels 0 and 1.
        return {int(key) if str(key).isdecimal() else key: item for key, item in value.items()}
    return value


def _instance(path: str, params: Mapping[str, Any], code: UserCode) -> BaseEstimator:
    found = code.find(path)
    if not (isinstance(found, type) and issubclass(found, BaseEstimator)):
        raise InputError(f"{path} is not a scikit-learn estimator.", "Derive it from sklearn.base.BaseEstimator.")
    arguments = {name: _built(value, code) for name, value in params.items() if "__" not in name}
    try:
        return clone(found(**arguments))
    except Exception as error:
        raise InputError(f"cannot create {path}: {error}.", "Check its `params`.") from None


def _definition(model: str, params: Mapping[str, Any], code: UserCode) -> ModelDefinition:
    if "." not in model:
        if model not in MODELS:
            raise InputError(f"`models` lists {model}, which is no built-in model.", suggestion(model, MODELS))
        return MODELS[model]
    estimator = _instance(model, params, code)
    has_scores = hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")
    if not (is_regressor(estimator) or (is_classifier(estimator) and has_scores)):
        raise InputError(
            f"{model} is neither a regressor nor a classifier with `decision_function` or `predict_proba`.",
            "Put RegressorMixin or ClassifierMixin before BaseEstimator, and give a classifier one of those methods.",
        )
    learns = Learns.LABELS if is_classifier(estimator) else Learns.RESPONSE
    return ModelDefinition(name=model, estimator=estimator, learns=learns, summary=model, paper="user", select="chi2")


def _check_values(name: str, estimator: BaseEstimator, grid: Mapping[str, list[Any]]) -> None:
    """scikit-learn checks parameters before it looks at the data, so a fit on nothing finds a bad value at once."""
    if not type(estimator).__module__.startswith(("sklearn.", "drugbench.")):
        return
    for point in [{}, *({key: value} for key, values in grid.items() for value in values)]:
        try:
            clone(estimator).set_params(**point).fit(None, None)
        except Exception as error:
            if type(error).__name__ == "InvalidParameterError":
                raise InputError(f"model {name}: {error}", "Correct its `params` or `grid`.") from None


def build_recipe(entry: ModelEntry, features: FeatureSettings, equalize: bool, code: UserCode) -> Recipe:
    """Lay the entry's settings over the experiment's, and those over the model's defaults."""
    definition = _definition(entry.model or "", entry.params, code)
    if entry.tune_for == "rmse" and is_classifier(definition.estimator):
        raise InputError(f"model {entry.name} is a classifier, and has no `rmse`.", "Set `tune_for` to `bac` or `auc`.")
    known = definition.estimator.get_params()
    for key in (*entry.params, *(entry.grid or ())):
        if key.partition("__")[0] not in known:
            raise InputError(f"model {entry.name} has no parameter `{key}`.", suggestion(key, known))
    defaults = {key: list(values) for key, values in definition.grid.items() if key not in entry.params}
    own_grid = {key: [_built(value, code) for value in values] for key, values in (entry.grid or {}).items()}
    grid = {} if entry.grid == {} else defaults | own_grid
    if math.prod(map(len, grid.values())) > MOST_GRID_POINTS:
        raise InputError(f"the grid of {entry.name} has over {MOST_GRID_POINTS:,} points.", "Use fewer values.")
    try:
        estimator = clone(definition.estimator).set_params(**{k: _built(v, code) for k, v in entry.params.items()})
    except (ValueError, AttributeError) as error:
        raise InputError(f"model {entry.name}: {error}", "Correct its `params`.") from None
    if entry.params or own_grid:
        _check_values(entry.name, estimator, own_grid)

    inherited = None if definition.selects_itself else features.select
    selection = Selection(
        method=entry.features.select or inherited or definition.select,
        size=entry.features.count or features.count or definition.count,
        within=None if definition.reads_tissue else entry.features.within or features.within,
    )
    return Recipe(
        definition=replace(definition, estimator=estimator, grid=grid),
        selection=selection._replace(size=0) if selection.method == "all" else selection,
        related_drugs=entry.related_drugs if isinstance(entry.related_drugs, int) else tuple(entry.related_drugs),
        equalize=equalize,
        tune_for=entry.tune_for,
    )
