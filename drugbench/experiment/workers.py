"""The places where splits run: this process, a pool of processes, or a Dask cluster."""

import logging
import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future
from typing import NamedTuple, Protocol

from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from drugbench.experiment.tasks import Result, Split
from drugbench.experiment.user_code import load_source
from drugbench.experiment.work import run_split
from drugbench.experiment.workload import Workload

log = logging.getLogger(__name__)

Outcomes = list[Result | str]
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "BLIS")}

_received: dict[str, Workload] = {}


class Parcel(NamedTuple):
    """A workload on its way to a worker, with the users' files that must run before it can be unpacked."""

    token: str
    sources: tuple[bytes, ...]
    workload: bytes

    def unpack(self) -> None:
        for source in self.sources:
            load_source(source)
        _received[self.token] = pickle.loads(self.workload)
        # One thread each makes `--jobs N` mean N cores, and keeps sums in the same order on any number of them.
        threadpool_limits(1)


def forget(token: str) -> None:
    _received.pop(token, None)


def run_received(token: str, split: Split, models: Sequence[str]) -> Outcomes:
    return run_split(_received[token], split, models)


class Workers(Protocol):
    @property
    def capacity(self) -> int:
        """How many splits to have under way, so that no worker waits."""

    def submit(self, split: Split, models: Sequence[str]) -> Future[Outcomes]: ...

    def died(self, error: BaseException) -> bool:
        """Whether the error says that a worker's process ended."""

    def close(self) -> None: ...


class ThisProcess:
    capacity = 1

    def __init__(self, workload: Workload) -> None:
        self.workload, self.limits = workload, threadpool_limits(1)

    def submit(self, split: Split, models: Sequence[str]) -> Future[Outcomes]:
        future: Future[Outcomes] = Future()
        future.set_result(run_split(self.workload, split, models))
        return future

    def died(self, error: BaseException) -> bool:
        return False

    def close(self) -> None:
        self.limits.restore_original_limits()


def _start_worker(parcel: Parcel, parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group; the parent answers it.
    threading.Thread(target=end_with_parent, daemon=True).start()
    parcel.unpack()


class LocalProcesses:
    def __init__(self, parcel: Parcel, count: int) -> None:
        self.parcel, self.count, self.capacity = parcel, count, 3 * count
        # loky replaces a worker whose memory has grown, and says so; the work goes on unharmed.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self.pool = self._start()

    def _start(self) -> ProcessPoolExecutor:
        arguments = (self.parcel, os.getpid())
        return ProcessPoolExecutor(self.count, initializer=_start_worker, initargs=arguments, env=ONE_THREAD)

    def submit(self, split: Split, models: Sequence[str]) -> Future[Outcomes]:
        try:
            return self.pool.submit(run_received, self.parcel.token, split, models)
        except BrokenExecutor:
            log.warning("A worker died. Starting new ones.")
            self.close()
            self.pool = self._start()
            return self.submit(split, models)

    def died(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)
