import os
import subprocess
import sys
from pathlib import Path


def test_the_benchmark_prints_the_cases_that_are_asked_for():
    suites = [
        "ratios:flowps_bnb",
        "scaling:^(gaussian_nb|variance|rank|matrix.gct) 60x1000",
        "commands:help",
        "drevalpy",
    ]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("DRUGBENCH", "DREVALPY"))}
    printed = subprocess.check_output(
        [sys.executable, "-m", "scripts.bench", *suites], cwd=Path(__file__).parents[1], env=environment, text=True
    )
    cases = [line.split(" | ")[0].removeprefix("| ") for line in printed.splitlines() if line.startswith("| ")]
    assert [case for case in cases if case not in ("Case", "Samples x genes", "---")] == [
        "flowps_bnb",
        "gaussian_nb",
        "variance",
        "rank",
        "matrix.gct",
        "`--help`, the median of five",
    ]
    assert "Skipped drevalpy" in printed
