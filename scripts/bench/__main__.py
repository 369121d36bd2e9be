"""Time drugbench, and print Markdown tables.

suites:
  ratios     one outer fold against plain scikit-learn (the default)
  scaling    time and peak memory of every model, gene selector, harmoniser and reader, by size
  commands   every command, start-up, the cache, bookkeeping, two cores and the demo
  drevalpy   one job end to end in both tools; DREVALPY_ENV names an environment with drevalpy 1.6.0

SUITE:PATTERN runs only the cases whose names match a regular expression, as in ratios:nbc_svr.*Erlotinib or
scaling:knn.5000x. The cases of `commands` are: every command, help, second load, bookkeeping, large run, two cores
and demo. The data are simulated, unless DRUGBENCH_REAL_DATA names the folder of real files.
"""

import argparse
import importlib
import logging
import os
import platform
import tempfile
from pathlib import Path

from scripts.bench.suite import Request

SUITES = ("ratios", "scaling", "commands", "drevalpy")


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    return names[0].partition(":")[2].strip() if names else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m scripts.bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="*", default=["ratios"], metavar="SUITE[:PATTERN]")
    parser.add_argument("--whole", action="store_true", help="run the yardstick's nbc_svr in full: minutes a drug")
    parser.add_argument("--limit", type=int, default=30, metavar="SECONDS", help="CPU time for one case of `scaling`")
    arguments = parser.parse_args()
    wanted = [suite.partition(":") for suite in arguments.suites]
    if unknown := [name for name, _, _ in wanted if name not in SUITES]:
        parser.error(f"there is no suite {unknown[0]}; choose from {', '.join(SUITES)}")

    # Before numpy loads, which is why the suites are imported late.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    logging.disable(logging.WARNING)  # Notes about the input would land between the tables.
    real = os.environ.get("DRUGBENCH_REAL_DATA")
    print(f"{_processor()}, {os.cpu_count()} cores, Python {platform.python_version()}.", end=" ")
    print(f"Load average at the start: {os.getloadavg()[0]:.1f}.")
    for name, _, pattern in wanted:
        with tempfile.TemporaryDirectory(prefix="drugbench-bench-") as scratch:
            os.environ["DRUGBENCH_DATA"] = str(Path(scratch, "cache"))
            request = Request(
                Path(scratch), pattern, Path(real).resolve() if real else None, arguments.whole, arguments.limit
            )
            importlib.import_module(f"scripts.bench.{name}").run(request)


if __name__ == "__main__":
    main()
