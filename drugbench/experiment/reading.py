"""From a file to a checked Config, with errors that name the line."""

import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from drugbench.errors import InputError, suggestion
from drugbench.experiment.config import Config
from drugbench.experiment.yaml_text import Document, Place


def block_of(annotation: Any) -> type[BaseModel] | None:
    """The settings class inside a field's type, such as ModelEntry in `list[ModelEntry]`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(block_of, typing.get_args(annotation))), None)


def _keys_at(place: Place) -> list[str]:
    block: type[BaseModel] = Config
    for key in place:
        if isinstance(key, str) and key in block.model_fields:
            block = block_of(block.model_fields[key].annotation) or block
    return list(block.model_fields)


def _explain(error: ErrorDetails) -> str:
    *parent, key = error["loc"] or ("",)
    match error["type"]:
        case "extra_forbidden":
            return f"unknown key `{key}`. {suggestion(str(key), _keys_at(tuple(parent)))}"
        case "missing":
            return f"`{key}` is missing. Add it."
        case "value_error":
            return f"{error['ctx']['error']}."
        case "model_type" | "dict_type":
            return f"a block of `key: value` lines is needed, not `{error['input']!s:.60}`."
    return f"`{error['input']!s:.60}` will not do. {error['msg']}."


def _without_empty_keys(content: Any) -> Any:
    """A key with nothing after it, as when its block is commented out, keeps its default.

    Inside `params`, `grid` and `where`, a null is a value.
    """
    if isinstance(content, Mapping):
        return {
            k: v if k in ("params", "grid", "where") else _without_empty_keys(v)
            for k, v in content.items()
            if v is not None
        }
    return [_without_empty_keys(item) for item in content] if isinstance(content, list) else content


def read_config(source: Path | Mapping[str, Any]) -> Config:
    """Check an experiment file, or its content as a dict."""
    document = Document(source) if isinstance(source, Path) else None
    name, content, lines = (document.name, document.content, document.lines) if document else ("the config", source, {})
    if not isinstance(content, Mapping):
        raise InputError(
            f"{name} holds no experiment.", "It starts with `data:`; `drugbench init DIR` writes an example."
        )
    try:
        return Config.model_validate(_without_empty_keys(content))
    except ValidationError as failure:
        messages = []
        # A misspelt key also goes missing; the misspelling is the better message, so it comes first.
        for error in sorted(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")[:5]:
            place = error["loc"]
            while lines and place not in lines:
                place = place[:-1]
            where = f", line {lines[place]}" if lines and place else ""
            path = ".".join(str(key) for key in place if isinstance(key, str))
            messages.append(f"{name}{where}{f' ({path})' if path else ''}: {_explain(error)}")
        raise InputError(*messages) from None
