"""Opening a file, whatever it is packed in, and the limits on its size."""

import gzip
import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from drugbench.errors import InputError, examples

MAX_LINE = 20_000_000
"""Characters. 250,000 values of 17 digits take a quarter of this."""
MAX_LINES = 20_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD = 1 << 20


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _magic(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(4)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None


def is_workbook(path: Path) -> bool:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())
    return _magic(path) == b"\xd0\xcf\x11\xe0"


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    # macOS adds hidden files to every archive that it makes.
    names = [name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(f"{path.name} holds {len(names)} files: {examples(names)}.", "Unzip it, and name one of them.")
    return names[0]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of a plain, gzipped or zipped file. Its first bytes tell which: browsers unpack without renaming."""
    magic = _magic(path)
    try:
        with ExitStack() as stack:
            stream: Any
            if magic == b"PK\x03\x04":
                archive = stack.enter_context(zipfile.ZipFile(path))
                stream = archive.open(_only_member(archive, path))
            else:
                stream = gzip.open(path) if magic.startswith(b"\x1f\x8b") else path.open("rb")  # noqa: SIM115
            yield stack.enter_context(stream)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name} is damaged or cut short ({error}).", "Download or export it again.") from None


def _encoding(path: Path) -> str:
    with open_bytes(path) as stream:
        head = stream.read(_HEAD)
        rest = stream.readline(MAX_LINE)
    # The head ends with a whole line, and a whole UTF-16 unit, so that no character is cut in two.
    head += rest + b"\0" * (len(rest) % 2)
    matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # Its own ranking is by likeness to prose, which says nothing of a table: valid UTF-8 is UTF-8.
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    encoding = _encoding(path)
    try:
        with open_bytes(path) as stream:
            yield io.TextIOWrapper(stream, "utf_8_sig" if encoding == "utf_8" else encoding)
    except UnicodeError:
        raise InputError(f"{path.name} is not text in one known encoding.", "Save it as CSV in UTF-8.") from None


def count_lines(path: Path, enough: int) -> int:
    count = 0
    with open_bytes(path) as stream:
        while count < enough and (chunk := stream.read(1 << 22)):
            count += chunk.count(b"\n")
    return count


def lines(path: Path) -> Iterator[str]:
    """Each line, without its ending."""
    with open_text(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), 1):
            if number > MAX_LINES:
                raise InputError(f"{path.name} has over {MAX_LINES:,} lines, which is the limit.")
            if len(line) == MAX_LINE:
                raise InputError(f"{path.name} has a line of over {MAX_LINE:,} characters, which is the limit.")
            if "\0" in line:
                raise InputError(
                    f"{path.name} is a binary file, or UTF-16 without a byte-order mark.", "Save it as CSV in UTF-8."
                )
            yield line.rstrip("\n")
