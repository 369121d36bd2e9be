"""Progress: a bar on a terminal, and otherwise a log line now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

log = logging.getLogger(__name__)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def progress(name: str, total: int, show_bar: bool) -> Iterator[Callable[[int], None]]:
    """Give a function that counts finished tasks. The log gets at most ten lines, at least half a minute apart."""
    bar = tqdm(desc=name, total=total, unit="task", smoothing=0.02, disable=not (show_bar and sys.stderr.isatty()))
    started = logged_at = time.monotonic()
    done = logged = 0

    def advance(count: int) -> None:
        nonlocal done, logged, logged_at
        done += count
        bar.update(count)
        now = time.monotonic()
        if done - logged >= total / 10 and now - logged_at > 30 and done < total:
            logged, logged_at = done, now
            left = duration((now - started) * (total - done) / done)
            log.info("%s: %d of %d tasks, about %s left.", name, done, total, left, extra={"has_bar": not bar.disable})

    with bar:
        yield advance
