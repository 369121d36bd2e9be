"""Estimators that a config names as `module.Class`: from a file beside it, or from an installed package."""

import importlib
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from drugbench.errors import InputError
from drugbench.evaluation.seeds import digest


def load_source(source: bytes) -> ModuleType:
    """Run a user's file as a module. It is named by its content, so an edited file is never taken for the old one."""
    name = f"drugbench_user_{digest(source)}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        try:
            exec(compile(source, "<model file>", "exec"), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _fingerprint(module: ModuleType) -> str:
    """A package's version; or, as one under development may keep its version, the code of a small one."""
    package = sys.modules[module.__name__.partition(".")[0]]
    files = sorted(file for folder in getattr(package, "__path__", ()) for file in Path(folder).rglob("*.py"))
    files = files if 0 < len(files) <= 200 else [Path(module.__file__)] if module.__file__ else []
    return digest(getattr(package, "__version__", ""), *(file.read_bytes() for file in files))


@dataclass
class UserCode:
    """Finds one model's classes, and remembers the code that they came from."""

    base: Path | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    """The source of each module that is a file beside the config. It travels to workers and into saved models."""
    fingerprints: dict[str, str] = field(default_factory=dict)

    def find(self, path: str) -> Any:
        module_name, _, class_name = path.rpartition(".")
        if module_name == "__main__":
            raise InputError(f"workers cannot see {path}, which only this process has.", "Put the class in a file.")
        if self.base and (file := self.base.joinpath(*module_name.split(".")).with_suffix(".py")).is_file():
            self.files[module_name] = file.read_bytes()
        try:
            source = self.files.get(module_name)
            module = importlib.import_module(module_name) if source is None else load_source(source)
            found = getattr(module, class_name)
        except Exception as error:
            raise InputError(
                f"cannot load the model {path}: {type(error).__name__}: {error}.",
                f"Install its package, or put the class in a self-contained {module_name}.py beside the config.",
            ) from None
        self.fingerprints[module_name] = _fingerprint(module) if source is None else module.__name__
        return found
