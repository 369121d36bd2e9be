"""From a name in a config to a file."""

from pathlib import Path
from typing import Any

from drugbench.data.settings import Locations
from drugbench.errors import InputError


def is_file(source: str, locations: Locations) -> bool:
    return (locations.base / source).is_file()


def entry_of(source: str, locations: Locations) -> Any:
    return None


def locate(source: str, locations: Locations, role: str) -> Path:
    if not is_file(source, locations):
        raise InputError(f"there is no file {locations.base / source}.")
    return locations.base / source
