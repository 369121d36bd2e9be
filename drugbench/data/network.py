"""HTTP with a mirror, time-outs and retries. Imported only when something has to be downloaded."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import requests
from tqdm import tqdm

from drugbench.errors import DrugbenchError, InputError

PAUSES = (1.0, 2.0, 4.0)
"""Seconds before each further attempt."""
TIMEOUT = (15.0, 60.0)
"""Seconds to connect, and to wait for more of the answer."""
MAX_DOWNLOAD_BYTES = 20_000_000_000
_LONGEST_PAUSE = 60.0

Result = TypeVar("Result")


class DownloadError(DrugbenchError):
    """What went wrong, in a phrase."""


class NotFoundError(DownloadError):
    pass


class TransientError(DownloadError):
    """A fault that another attempt may not meet."""

    pause = 0.0


def mirrored(url: str) -> str:
    """The address to ask: DRUGBENCH_MIRROR, if it is set, takes the place of the host."""
    if not (mirror := os.environ.get("DRUGBENCH_MIRROR")):
        return url
    if not mirror.startswith(("http://", "https://")):
        raise InputError("DRUGBENCH_MIRROR is not a web address.", "Start it with http:// or https://, or unset it.")
    parts = urlsplit(url)
    return mirror.rstrip("/") + parts.path + (f"?{parts.query}" if parts.query else "")


def _check_status(response: requests.Response) -> None:
    status = response.status_code
    answer = f"the server answered {status} {response.reason}"
    if status in (404, 410):
        raise NotFoundError(answer)
    if status in (202, 408, 429) or status >= 500:
        fault = TransientError(answer)
        if (wait := response.headers.get("Retry-After", "")).isdecimal():
            fault.pause = min(float(wait), _LONGEST_PAUSE)
        raise fault
    if status != 200:
        raise DownloadError(answer)


def _attempt(url: str, read: Callable[[requests.Response], Result]) -> Result:
    headers = {"User-Agent": "drugbench", "Accept-Encoding": "identity"}
    try:
        with requests.get(mirrored(url), headers=headers, stream=True, timeout=TIMEOUT) as response:
            _check_status(response)
            return read(response)
    except requests.exceptions.SSLError:
        raise DownloadError("the server's certificate could not be verified") from None
    except requests.exceptions.ChunkedEncodingError:
        raise TransientError("the download was cut short") from None
    except (requests.ConnectionError, requests.Timeout):
        raise TransientError("the server could not be reached, or stopped answering") from None
    except requests.RequestException as error:
        raise DownloadError(f"the request failed ({type(error).__name__})") from None


def get(url: str, read: Callable[[requests.Response], Result]) -> Result:
    """`read(response)`, tried again after each transient fault, which `read` may also raise."""
    for pause in PAUSES:
        try:
            return _attempt(url, read)
        except TransientError as fault:
            time.sleep(max(pause, fault.pause))
    return _attempt(url, read)


def save(response: requests.Response, path: Path) -> None:
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else None
    bar = tqdm(desc=path.name, total=total, unit="B", unit_scale=True, leave=False, disable=None)
    with path.open("wb") as stream, bar:
        for chunk in response.iter_content(1 << 18):
            stream.write(chunk)
            bar.update(len(chunk))
            if max(total or 0, stream.tell()) > MAX_DOWNLOAD_BYTES:
                raise DownloadError(f"the file has over {MAX_DOWNLOAD_BYTES:,} bytes, which is the limit")
        if stream.tell() < (total or 0):
            raise TransientError("the download was cut short")
