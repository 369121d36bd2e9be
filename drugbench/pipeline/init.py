"""`drugbench init`."""

import os
from importlib.resources import files
from pathlib import Path

from drugbench.errors import InputError, examples, suggestion

TEMPLATES = ("screen", "cohort")


def _simulated_files() -> dict[str, bytes]:
    from drugbench.data.simulate import simulate_screen

    return simulate_screen().files()


def init(folder: str | os.PathLike[str], template: str = "screen") -> Path:
    """Write an example experiment with its data, and give the config's path."""
    if template not in TEMPLATES:
        raise InputError(f"there is no template `{template}`.", suggestion(template, TEMPLATES))
    folder = Path(folder)
    contents = {file.name: file.read_bytes() for file in files("drugbench").joinpath("templates", template).iterdir()}
    contents |= _simulated_files() if template == "screen" else {}
    try:
        changed = [
            name for name, data in contents.items() if (folder / name).exists() and (folder / name).read_bytes() != data
        ]
        if changed:
            raise InputError(f"{folder} already holds another {examples(changed)}.", "Choose an empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in contents.items():
            (folder / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}.", "Choose another folder.") from None
    return folder / "experiment.yaml"
