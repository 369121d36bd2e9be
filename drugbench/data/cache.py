"""The folder for downloads, and the cache of parsed matrices inside it."""

import hashlib
import os
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from drugbench.data.files import sha256
from drugbench.errors import DrugbenchError

MAX_PARSED_BYTES = 5_000_000_000
_WORTH_CACHING = 200_000
"""Bytes. A smaller file is parsed about as fast as it is looked up."""
_SETTLED = 2.0
"""Seconds: the coarsest clock that a file system stamps files with."""

Arrays = dict[str, np.ndarray]


def data_folder() -> Path:
    folder = os.environ.get("DRUGBENCH_DATA") or platformdirs.user_cache_dir("drugbench")
    return Path(os.path.expanduser(folder))  # noqa: PTH111  Unlike pathlib's, it needs no home folder.


def unwritable(error: OSError) -> DrugbenchError:
    return DrugbenchError(
        f"cannot write to the cache {data_folder()}: {error.strerror}.",
        "Set DRUGBENCH_DATA to a folder that you may write to, and that has room.",
    )


def _entry(key: str) -> Path:
    return data_folder() / "parsed" / f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.npz"


def _load(key: str) -> Arrays | None:
    with suppress(OSError, RuntimeError, ValueError, EOFError, zipfile.BadZipFile), _entry(key).open("rb") as stream:
        arrays = dict(np.load(stream))
        with suppress(OSError):
            _entry(key).touch()
        return arrays
    return None


def _store(key: str, arrays: Arrays) -> None:
    """Write an entry, and evict the longest unused past the limit. A cache that cannot be written is only slower."""
    with suppress(OSError, RuntimeError):
        entry = _entry(key)
        if entry.parts[0] == "~":  # There is no home folder.
            return
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
            np.savez(Path(scratch, entry.name), **arrays)  # type: ignore[arg-type]
            Path(scratch, entry.name).replace(entry)
        total = 0
        for path in sorted(entry.parent.glob("*.npz"), key=lambda path: -path.stat().st_mtime_ns):
            total += max(path.stat().st_size, 100_000)  # The floor also bounds the number of entries.
            if total > MAX_PARSED_BYTES:
                path.unlink()


def checksum(path: Path) -> str:
    """A file's SHA-256. A large one's is remembered until the file's inode changes, which no edit can avoid."""
    status = path.stat()
    if status.st_size < 20 * _WORTH_CACHING or time.time() - max(status.st_ctime, status.st_mtime) < _SETTLED:
        return sha256(path)
    key = f"{path.resolve()!r} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if (known := _load(key)) is None:
        _store(key, known := {"sha256": np.array(sha256(path))})
    return str(known["sha256"])


@cache
def _parser_version() -> str:
    return "".join(sha256(path) for path in sorted(Path(__file__).parent.glob("*.py")))


def parsed(path: Path, parse: Callable[[Path], Arrays]) -> Arrays:
    """`parse(path)`, remembered by the file's content and this package's source."""
    if path.stat().st_size < _WORTH_CACHING:
        return parse(path)
    key = f"{parse.__name__} {checksum(path)} {_parser_version()}"
    if (arrays := _load(key)) is None:
        _store(key, arrays := parse(path))
    return arrays
