"""The code that results come from."""

import functools
import platform
from importlib.metadata import version
from pathlib import Path

import drugbench
from drugbench.evaluation.seeds import digest

NUMERICAL_PACKAGES = ("numpy", "scipy", "scikit-learn", "numba")
COMPUTING_SOURCE = ("models/**/*.py", "evaluation/*.py", "experiment/**/*.py", "labels/*.py", "data/measures.py")


@functools.cache
def source_digest() -> str:
    """A hash of the source that turns arrays into results. What the readers do shows in the arrays themselves."""
    root = Path(drugbench.__file__).parent
    return digest(*(file.read_bytes() for pattern in COMPUTING_SOURCE for file in sorted(root.glob(pattern))))


@functools.cache
def versions() -> dict[str, str]:
    packages = {name: version(name) for name in (*NUMERICAL_PACKAGES, "pandas")}
    return {"drugbench": drugbench.__version__, "python": platform.python_version(), **packages}


def code_digest() -> str:
    return digest(source_digest(), [versions()[name] for name in NUMERICAL_PACKAGES])
