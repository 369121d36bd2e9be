"""Find out which drug-response predictor really works on your data."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `drugbench --help` does not wait for scikit-learn.
_HOMES = {
    "BlendClassifier": "models.blend",
    "NetworkClassifier": "models.nbc",
    "FloWPSClassifier": "models.flowps",
    "LinkPredictionRegressor": "models.link",
    "init": "pipeline.init",
    "fetch": "pipeline.fetch",
    "label": "pipeline.label",
    "crossval": "pipeline.run",
    "fit": "pipeline.run",
    "run": "pipeline.run",
    "dry_run": "pipeline.run",
    "predict": "pipeline.predict",
    "compare": "pipeline.compare",
    "make_report": "pipeline.report",
    "list_models": "pipeline.models",
    "open_run": "pipeline.results",
    "status": "pipeline.results",
    "DrugbenchError": "errors",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'drugbench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"drugbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
