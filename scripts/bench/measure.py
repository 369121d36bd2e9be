"""Three stopwatches: in this process, in a copy of it, and around another program."""

import json
import multiprocessing
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024
"""In the unit of `ru_maxrss`."""


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    """The peak resident memory of the largest process."""


def cpu_seconds(work: Callable[[], object], at_least: float = 0.5) -> float:
    """The mean CPU time of a call. Short work is repeated until `at_least` seconds are spent."""
    started, calls = time.process_time(), 0
    while not calls or time.process_time() - started < at_least:
        work()
        calls += 1
    return (time.process_time() - started) / calls


def _report_usage(work: Callable[[], object], limit: int | None, pipe: Connection) -> None:
    if limit:
        signal.setitimer(signal.ITIMER_PROF, limit)
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE
    pipe.send(Usage(time.process_time() - cpu, time.perf_counter() - wall, peak))


def forked(work: Callable[[], object], limit: int | None = None) -> Usage:
    """Do the work in a copy of this process, whose data count towards the peak. Past `limit` CPU seconds, time out."""
    receiving, sending = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=_report_usage, args=(work, limit, sending))
    process.start()
    process.join()
    if process.exitcode == -signal.SIGPROF:
        raise TimeoutError
    if process.exitcode:
        raise RuntimeError(f"the case ended with status {process.exitcode}")
    return receiving.recv()


def limited(work: Callable[[], object], limit: int) -> Usage | None:
    """As `forked`, but None if the time runs out."""
    with suppress(TimeoutError):
        return forked(work, limit)
    return None


def program(*command: str | Path) -> Usage:
    """Run a program. A small process starts it, since a program inherits the peak memory of the one that does."""
    finished = subprocess.run([sys.executable, "-I", __file__, *command], capture_output=True, text=True)
    if finished.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{finished.stderr[-3000:]}")
    return Usage(*json.loads(finished.stdout))


def cli(*arguments: str | Path, numba_cache: Path | None = None) -> Usage:
    """Run drugbench. An empty `numba_cache` makes it compile as it does on first use."""
    setting = ["env", f"NUMBA_CACHE_DIR={numba_cache}"] if numba_cache else []
    return program(*setting, sys.executable, "-m", "drugbench", *arguments)


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps([used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / MEGABYTE]))
