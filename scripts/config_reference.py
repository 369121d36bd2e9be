"""Write docs/config.md from the schema: `python -m scripts.config_reference`. A test keeps the two the same."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from drugbench.experiment.config import MOST_REPEATS, Config
from drugbench.experiment.plan import MOST_TASKS
from drugbench.experiment.reading import block_of
from drugbench.experiment.recipes import MOST_GRID_POINTS
from drugbench.experiment.yaml_text import MOST_BYTES, MOST_VALUES

PAGE = Path(__file__).parents[1] / "docs" / "config.md"
HEAD = f"""# Config reference

An experiment is one YAML file. Paths are relative to it, and a data file may also be a [catalogue name](fetch.md).
An unknown or repeated key is an error. Values mean what they look like: `1e-3` is a number, and the outcome `No` or the
drug `1E5` is text. A list of one may be written without brackets.

The limits are {MOST_BYTES:,} bytes and {MOST_VALUES:,} values for the file, {MOST_REPEATS:,} repeats,
{MOST_GRID_POINTS:,} points in a grid, and {MOST_TASKS:,} tasks.
"""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, BaseModel) or field.default in (None, "", [], {}):
        return ""
    return f"`{json.dumps(field.default).strip(chr(34))}`"


def _table(title: str, block: type[BaseModel]) -> Iterator[str]:
    yield f"\n## {title}\n\n| Key | Default | Meaning |\n| --- | --- | --- |"
    for name, field in block.model_fields.items():
        key = f"[`{name}`](#{name})" if block_of(field.annotation) else f"`{name}`"
        yield f"| {key} | {_default(field)} | {field.description} |"


def reference() -> str:
    lines = list(_table("Top level", Config))
    for name, field in Config.model_fields.items():
        if block := block_of(field.annotation):
            lines += _table(name, block)
    return HEAD + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
