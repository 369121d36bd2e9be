"""`drugbench report`."""

import os
from pathlib import Path

from drugbench.experiment.folder import RunFolder
from drugbench.pipeline.compare import write_comparison
from drugbench.report.comparing.comparison import Comparison
from drugbench.report.page import PAGE, report_files
from drugbench.report.runs import Run


def _write_report(run: Run, comparison: Comparison, folder: RunFolder) -> Path:
    files = report_files(run, comparison)
    folder.check_free(files)
    folder.remove("report")
    for name, content in files.items():
        with folder.writing(name, "report") as path:
            path.write_bytes(content)
    return folder.path / PAGE


def report(run: str | os.PathLike[str], *, metric: str = "auc") -> Path:
    """Write a run's report.html, figures/, summary.md and summary.tex, and give the page's path."""
    folder = RunFolder.open(Path(run))
    read = Run(folder)
    return _write_report(read, Comparison([read], metric), folder)


make_report = report
"""Its name in the package, where `report` is the subpackage."""


def conclude(folder: RunFolder) -> None:
    """Compare and report, reading the run once."""
    run = Run(folder)
    comparison = Comparison([run], "auc")
    write_comparison(comparison, folder)
    _write_report(run, comparison, folder)
