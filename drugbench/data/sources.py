"""From a name in a config to a file. A file of that name wins over a catalogue entry."""

import os
from pathlib import Path

from drugbench.data import catalogue, downloads
from drugbench.data.catalogue import Entry, Role
from drugbench.data.settings import Locations
from drugbench.errors import InputError, suggestion

_STAND_INS: dict[Role, Role] = {"annotations": "ids", "view": "expression"}


def _path(source: str, locations: Locations) -> Path:
    return locations.base / os.path.expanduser(source)  # noqa: PTH111  Unlike pathlib's, it needs no home folder.


def is_file(source: str, locations: Locations) -> bool:
    return os.path.isfile(_path(source, locations))  # noqa: PTH113  Unlike pathlib's, it takes any name.


def entry_of(source: str, locations: Locations) -> Entry | None:
    return None if is_file(source, locations) else catalogue.find_entry(source)


def _not_found(source: str, locations: Locations, role: Role) -> InputError:
    path = _path(source, locations)
    if os.path.isdir(path):  # noqa: PTH112
        return InputError(f"`{source}` is a folder.", "Name the file in it.")
    if path.suffix or path.name != source:
        beside = [other.name for other in path.parent.glob("*")] if os.path.isdir(path.parent) else []  # noqa: PTH112
        hint = suggestion(path.name, beside) if beside else ""
        return InputError(f"there is no file {path}.", hint, "Paths in a config start from the config's own folder.")
    known = [entry.name for entry in catalogue.entries() if _files(entry, role)]
    return InputError(
        f"`{source}` is neither a file in {locations.base.resolve()} nor a name from `drugbench fetch --list`.",
        suggestion(source, known) if known else "",
    )


def _files(entry: Entry, role: Role) -> list[catalogue.File]:
    by_role = entry.files_by_role
    return by_role.get(role) or by_role.get(_STAND_INS.get(role, role), [])


def locate_all(source: str, locations: Locations, role: Role) -> list[Path]:
    """The files that a path or catalogue name stands for, downloaded if need be. Only a response may have several."""
    if is_file(source, locations):
        return [_path(source, locations)]
    if (entry := catalogue.find_entry(source)) is None:
        raise _not_found(source, locations, role)
    if not (files := _files(entry, role)):
        raise InputError(
            f"`{entry.name}` cannot serve as `{role}`: it holds {' and '.join(entry.files_by_role)}.",
            "`drugbench fetch --list` shows what each name holds.",
        )
    return [downloads.obtain(entry, file, offline=locations.offline) for file in files]


def locate(source: str, locations: Locations, role: Role) -> Path:
    return locate_all(source, locations, role)[0]
