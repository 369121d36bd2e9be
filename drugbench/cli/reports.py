"""The commands that read finished or unfinished runs."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import drugbench

Metric = Annotated[
    str,
    Option(
        metavar="NAME",
        help="auc, bac, mcc, pr_auc, sensitivity or specificity; for regressors also rmse, pearson, spearman or "
        "ambiguous_rate.",
    ),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only errors.")]


def print_verdict(folder: Path) -> None:
    print()
    for line in (folder / "verdict.txt").read_text(encoding="utf-8").splitlines():
        width = shutil.get_terminal_size().columns
        print(textwrap.fill(line, width, subsequent_indent="    ") if sys.stdout.isatty() else line)
    print()


def compare(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One or more run folders.", show_default=False)],
    metric: Metric = "auc",
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to write.", show_default="the run, or results/comparison for several"),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Say which models lead and which beat chance: ranking.csv, pairwise.csv and verdict.txt.

    \b
    Example:
      drugbench compare results/experiment --metric bac
    """
    from drugbench.pipeline.compare import destination

    drugbench.compare(*runs, metric=metric, out=out)
    if not quiet:
        folder = destination(tuple(runs), out)
        print_verdict(folder)
        print(f"The comparison is in {folder}")


def report(
    run: Annotated[Path, Argument(help="The run folder.", show_default=False)],
    metric: Metric = "auc",
    quiet: Quiet = False,
) -> None:
    """Write report.html, with its figures as SVG and PNG and its summary as Markdown and LaTeX.

    \b
    Example:
      drugbench report results/experiment
    """
    page = drugbench.make_report(run, metric=metric)
    if not quiet:
        print(f"The report is {page}")
