"""Real processes, really stopped."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

import drugbench

pytestmark = pytest.mark.skipif(os.name != "posix", reason="stops processes by signal")

OUT = Path("results/experiment")
SLOW = """
import os, time
from sklearn.naive_bayes import GaussianNB

class Slow(GaussianNB):
    def fit(self, X, y):
        if os.path.exists({brake!r}):
            time.sleep(0.5)
        return super().fit(X, y)
"""


@pytest.fixture
def slow(config, saved, tmp_path):
    """A config that takes a while for as long as the file `brake` exists."""
    Path("slow.py").write_text(SLOW.format(brake=str(tmp_path / "brake")))
    path = saved(config | {"models": ["random_forest", "slow.Slow"], "cv": {"inner_folds": 2, "repeats": 16}})
    drugbench.crossval(path, out="uninterrupted", jobs=1)
    Path("brake").touch()
    return path


def start(*arguments, **options):
    command = [sys.executable, "-m", "drugbench", *arguments]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def done():
    return drugbench.status(OUT).done.sum() if (OUT / "manifest.json").exists() else 0


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def stop(job, number):
    """Signal a job once it has saved something new, and see that no worker outlives it."""
    before = done()
    wait_until(lambda: done() > before)
    assert drugbench.status(OUT).state.tolist() == ["running"]
    children = psutil.Process(job.pid).children(recursive=True)
    (os.killpg if number == signal.SIGINT else os.kill)(job.pid, number)
    _, errors = job.communicate(timeout=60)
    wait_until(lambda: not any(map(is_alive, children)))
    assert len(children) >= 2 and "Traceback" not in errors
    assert job.returncode == (-9 if number == signal.SIGKILL else 1)


def test_a_run_stopped_in_every_way_ends_with_the_tables_of_an_uninterrupted_one(slow, contents, cli):
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        stop(start("crossval", slow, "--jobs", "2", start_new_session=True), number)
        assert not (OUT / "summary.csv").exists()
    assert "stopped" in cli("status", OUT).out
    assert "unfinished" in cli("compare", OUT).out.lower()

    before, job = done(), start("crossval", slow, "--jobs", "2")
    wait_until(lambda: done() > before)
    max(psutil.Process(job.pid).children(), key=lambda child: child.memory_info().rss).kill()
    Path("brake").unlink()
    _, errors = job.communicate(timeout=120)
    assert job.returncode == 0 and f"of which {before} are already done" in errors and "A worker died" in errors
    assert contents(OUT) == contents(Path("uninterrupted"))


def test_a_full_disk_ends_cleanly_and_loses_no_table(config, saved, contents):
    import resource

    path = saved(config | {"cv": {"repeats": 60}})
    drugbench.crossval(path, out="roomy", jobs=1)
    job = start(
        "crossval", path, "--jobs", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000,) * 2)
    )
    _, errors = job.communicate(timeout=120)
    assert job.returncode == 1 and "free space" in errors and "Traceback" not in errors
    assert contents(OUT).items() < contents(Path("roomy")).items()
    assert contents(drugbench.crossval(path, jobs=1).path) == contents(Path("roomy"))


def test_a_cluster_that_loses_a_worker_gives_the_local_tables(slow, contents, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster:
        job = start("crossval", slow, "--scheduler", cluster.scheduler_address)
        wait_until(done)
        # From here on, a worker could not read the data or the model's file even if it tried.
        for path in (Path("slow.py"), *Path().glob("simulated_*")):
            path.unlink()
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        Path("brake").unlink()
        _, errors = job.communicate(timeout=120)
    assert job.returncode == 0, errors
    assert contents(OUT) == contents(Path("uninterrupted"))


def test_a_run_needs_no_home_and_no_place_for_compiled_code(config, saved):
    environment = {name: value for name, value in os.environ.items() if name not in ("HOME", "DRUGBENCH_DATA")}
    # This leaves numba no folder to choose, as in a read-only install, which root could not otherwise imitate.
    environment |= {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "XDG_CACHE_HOME": os.devnull}
    environment.pop("NUMBA_CACHE_DIR", None)
    job = start("run", saved(config), "--jobs", "1", "--quiet", env=environment | {"XDG_CONFIG_HOME": os.devnull})
    assert (job.communicate(timeout=120)[1], job.returncode) == ("", 0)
    assert (OUT / "report.html").exists()
