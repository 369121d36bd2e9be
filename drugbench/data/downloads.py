"""The cache of downloads. A file gets its name there only once it has been verified."""

import hashlib
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from drugbench.data import cache, files, geo
from drugbench.data.catalogue import Entry, File, geo_folder
from drugbench.errors import DrugbenchError, InputError

if TYPE_CHECKING:
    from requests import Response

log = logging.getLogger(__name__)

_MAX_UNPACKED_BYTES = 50_000_000_000


def cached_path(entry: Entry, file: File) -> Path:
    """Entries that share a file share its copy, and a new pin is a new file."""
    key = hashlib.sha256(f"{file.url or entry.name} {file.sha256}".encode()).hexdigest()[:12]
    return cache.data_folder() / "downloads" / key / file.filename


def _unpacked_sha256(path: Path) -> str:
    """Reading to the end also checks a packed file's own checksum, which is all that an unpinned one has."""
    if files.is_workbook(path):
        return files.sha256(path)
    digest, size = hashlib.sha256(), 0
    with files.open_bytes(path) as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
            if (size := size + len(chunk)) > _MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks to over {_MAX_UNPACKED_BYTES:,} bytes, which is the limit")
    return digest.hexdigest()


def fault(path: Path, file: File) -> str | None:
    """Why `path` cannot be this file, if it cannot."""
    if file.sha256 and files.sha256(path) == file.sha256.lower():
        return None
    try:
        if not files.is_workbook(path):
            with files.open_bytes(path) as stream:
                start = stream.read(1000).removeprefix(b"\xef\xbb\xbf").lstrip()
            if not start:
                return "it is empty"
            if re.match(rb"<(!|\?xml|html|head|body|script)", start, re.IGNORECASE):
                return "it is a web page, not the data"
        unpacked = _unpacked_sha256(path)
        if file.sha256 and unpacked != file.sha256.lower():
            return f"its SHA-256 is {files.sha256(path)}, but the catalogue pins {file.sha256}"
        return geo.fault(path, file.accession) if file.accession else None
    except InputError as error:
        return error.args[0].rstrip(".")


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """A place to write, under a lock, so that two jobs that want one file download it once."""
    from filelock import FileLock

    partial = target.parent / ".partial" / target.name
    try:
        partial.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.parent / ".lock"):
            try:
                yield partial
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise cache.unwritable(error) from None


def _by_hand(entry: Entry, file: File) -> str:
    return f"Get {file.url or file.filename} by hand, then run `drugbench fetch {entry.name} --from FILE`."


def _platform_files(accession: str) -> list[str]:
    """A series on several platforms has a matrix for each, and only its folder's listing names them."""
    from drugbench.data import network

    try:
        listing = network.get(geo_folder(accession), lambda response: next(response.iter_content(1 << 20), b""))
    except network.DownloadError:
        return []
    return sorted(set(re.findall(r"(GSE\d+(?:-GPL\d+)?)_series_matrix", listing.decode("ascii", "replace"))))


def _download(entry: Entry, file: File, url: str, partial: Path) -> None:
    from drugbench.data import network

    def read(response: "Response") -> None:
        network.save(response, partial)
        if problem := fault(partial, file):
            # The same wrong bytes would come again, and may be hundreds of megabytes.
            raise (network.DownloadError if "SHA-256" in problem else network.TransientError)(problem)

    log.info("Downloading %s for %s.", file.filename, entry.name)
    try:
        try:
            network.get(url, read)
        except network.NotFoundError:
            if not file.fallback_url:
                raise
            network.get(file.fallback_url, read)
    except network.DownloadError as error:
        series = file.accession or ""
        if isinstance(error, network.NotFoundError) and series.startswith("GSE") and (found := _platform_files(series)):
            raise InputError(
                f"GEO has no matrix named {series}: a series has one for each of its platforms.",
                f"Use one of these names instead: {', '.join(found)}.",
                "Or get one by hand, then run `drugbench fetch NAME --from FILE`.",
            ) from None
        raise DrugbenchError(f"could not download {file.filename}: {error}.", _by_hand(entry, file)) from None


def obtain(entry: Entry, file: File, *, offline: bool) -> Path:
    """The file's place in the cache, after downloading it if need be."""
    target = cached_path(entry, file)
    if target.is_file():
        return target
    if file.url is None:
        raise InputError(
            f"{file.filename} of `{entry.name}` has no address to download.", entry.notes, _by_hand(entry, file)
        )
    if offline:
        raise InputError(
            f"`{entry.name}` is not in the cache, and --offline forbids downloading {file.filename}.",
            f"Run `drugbench fetch {entry.name}` where there is a network.",
            _by_hand(entry, file),
        )
    with _staged(target) as partial:
        if not target.is_file():
            _download(entry, file, file.url, partial)
            partial.replace(target)
    return target


def _file_for(entry: Entry, source: Path) -> File:
    """Which of an entry's files the user has brought."""
    if len(entry.all_files) == 1:
        return entry.all_files[0]
    name = source.name.removesuffix(".gz").casefold()
    for file in entry.all_files:
        if name == file.filename.removesuffix(".gz").casefold():
            return file
    for file in entry.all_files:
        if (file.sha256 or file.accession) and fault(source, file) is None:
            return file
    raise InputError(
        f"cannot tell which file of `{entry.name}` {source.name} is.",
        f"Give it one of these names: {', '.join(file.filename for file in entry.all_files)}.",
    )


def adopt(entry: Entry, source: Path) -> Path:
    """Verify a file that was downloaded by hand, and copy it into the cache."""
    if not source.is_file():
        raise InputError(f"there is no file {source}.", "Give `--from` the path of the file that you downloaded.")
    file = _file_for(entry, source)
    if problem := fault(source, file):
        raise InputError(
            f"{source.name} is not {file.filename} of `{entry.name}`: {problem}.",
            "To use another file, put its path in the config in place of the catalogue name.",
        )
    target = cached_path(entry, file)
    with _staged(target) as partial:
        shutil.copyfile(source, partial)
        partial.replace(target)
    return target
