"""Splits on a dask.distributed cluster. Workers need drugbench, but no file that this machine has."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin

from drugbench.errors import DrugbenchError
from drugbench.experiment.provenance import source_digest
from drugbench.experiment.tasks import Split
from drugbench.experiment.workers import Outcomes, Parcel, forget, run_received


class Delivery(WorkerPlugin):
    """The scheduler hands this to each worker once, also to those that join or restart later."""

    def __init__(self, parcel: Parcel) -> None:
        self.parcel, self.name = parcel, f"drugbench-{parcel.token}"

    def setup(self, worker: Any) -> None:
        self.parcel.unpack()

    def teardown(self, worker: Any) -> None:
        forget(self.parcel.token)


def _run(source: str, token: str, split: Split, models: Sequence[str]) -> Outcomes:
    if source != source_digest():
        raise RuntimeError("a worker runs other drugbench code than this machine")
    return run_received(token, split, models)


class Cluster:
    def __init__(self, parcel: Parcel, address: str) -> None:
        self.address, self.delivery = address, Delivery(parcel)
        try:
            self.client = Client(address, timeout=20, set_as_default=False)
        except (OSError, ValueError) as error:
            way_out = "Start one with `dask scheduler`, and give the address that it prints."
            raise DrugbenchError(f"no Dask scheduler answers at {address}: {error}.", way_out) from None
        try:
            self.client.register_plugin(self.delivery)
        except Exception as error:
            self.client.close()
            raise self._failure(error) from None
        self.executor = self.client.get_executor(pure=False)
        self._threads, self._counted = 0, -float("inf")

    def _failure(self, error: BaseException) -> DrugbenchError:
        return DrugbenchError(
            f"the cluster at {self.address} failed: {type(error).__name__}: {error}.",
            "Check that it runs, with this version of drugbench on every worker. The same command then continues.",
        )

    @property
    def capacity(self) -> int:
        if time.monotonic() - self._counted > 10:  # Workers of a batch queue come and go.
            try:
                self._threads, self._counted = sum(self.client.nthreads().values()), time.monotonic()
            except Exception as error:
                raise self._failure(error) from None
        return max(8, 3 * self._threads)

    def submit(self, split: Split, models: Sequence[str]) -> Future[Outcomes]:
        return self.executor.submit(_run, source_digest(), self.delivery.parcel.token, split, models)

    def died(self, error: BaseException) -> bool:
        if isinstance(error, KilledWorker):
            return True
        raise self._failure(error)

    def close(self) -> None:
        if self.client.status == "running":
            self.executor.shutdown(wait=False)
            self.client.unregister_worker_plugin(self.delivery.name)
        self.client.close()
