import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test touches the user's download cache, and none takes more than one core for BLAS."""
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1):
        patch.setenv("DRUGBENCH_DATA", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("DRUGBENCH_CATALOG", raising=False)
        # Nothing listens on this loopback port, so a test that forgets its mirror cannot reach a real host.
        patch.setenv("DRUGBENCH_MIRROR", "http://127.0.0.1:9")
        yield


@pytest.fixture(scope="session")
def golden():
    """Inputs and outputs of the original R programs."""
    return Path(__file__).parent / "data" / "golden"


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("DRUGBENCH_REAL_DATA")):
        pytest.skip("DRUGBENCH_REAL_DATA does not name a folder of real data")
    return Path(folder)
