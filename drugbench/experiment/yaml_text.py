"""Read YAML as its author meant it: every scalar stays text until the schema says what it is.

PyYAML alone reads `1e-3` as text, `No` as false and the cell line `1E5` as a number.
"""

from pathlib import Path
from typing import Any

import yaml

from drugbench.errors import InputError

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000

Place = tuple[str | int, ...]


class Unquoted(str):
    """A scalar that stood without quotes, and so may be a number or a boolean."""


def natural(value: Any) -> Any:
    """What an unquoted scalar looks like, for the places where no schema says: a model's parameters."""
    if isinstance(value, dict):
        return {key: natural(item) for key, item in value.items()}
    if hasattr(value, "tolist"):  # From NumPy, in a config that was given as a dict.
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [natural(item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    for number in (int, float):
        try:
            return number(value)
        except ValueError:
            pass
    words = {"true": True, "yes": True, "false": False, "no": False}
    return None if value == "None" else words.get(value.lower(), str(value))


class Document:
    """The content of a YAML file, and the line on which each key stands."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.lines: dict[Place, int] = {}
        self._values = 0
        try:
            if path.stat().st_size > MOST_BYTES:
                raise InputError(f"{path} is over {MOST_BYTES:,} bytes, the limit for a config.", "Is it a data file?")
            root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
            self.content = self._convert(root, ()) if root else None
        except OSError as error:
            way_out = "Check the path, or write an example with `drugbench init DIR`."
            raise InputError(f"cannot read {path}: {error.strerror}.", way_out) from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            way_out = "Indent with spaces, close each bracket, and quote text that holds `:` or `#`."
            raise InputError(f"{self.name}, line {line}, is not valid YAML: {error.problem}.", way_out) from None
        except yaml.YAMLError:
            raise InputError(f"{self.name} is not a text file in UTF-8 or UTF-16.", "Save it as UTF-8.") from None
        except RecursionError:
            raise InputError(f"{self.name} nests without end.", "Remove the alias that refers to itself.") from None

    def _convert(self, node: yaml.Node, place: Place) -> Any:
        self._values += 1
        if self._values > MOST_VALUES:
            raise InputError(
                f"{self.name} expands to over {MOST_VALUES:,} values, the limit for a config.", "Use fewer aliases."
            )
        self.lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value if node.style else Unquoted(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*place, index)) for index, item in enumerate(node.value)]
        mapping: dict[str, Any] = {}
        for key_node, value in node.value:
            key, line = key_node.value, key_node.start_mark.line + 1
            if not isinstance(key, str):
                raise InputError(f"{self.name}, line {line}, has a list or a block as a key.", "Give it a plain name.")
            if key in mapping:
                raise InputError(f"{self.name}, line {line}, gives `{key}` a second time.", "Keep one of the two.")
            self.lines[(*place, key)] = line
            mapping[key] = self._convert(value, (*place, key))
        return mapping.pop("<<") | mapping if isinstance(mapping.get("<<"), dict) else mapping
