"""`drugbench compare`."""

import os
from pathlib import Path

from drugbench.errors import InputError
from drugbench.experiment import tables
from drugbench.experiment.folder import MANIFEST, RunFolder
from drugbench.report.comparing.comparison import Comparison
from drugbench.report.runs import Run

Place = str | os.PathLike[str]
VERDICT = "verdict.txt"


def destination(runs: tuple[Place, ...], out: Place | None) -> Path:
    return Path(out or (runs[0] if len(runs) == 1 else Path("results", "comparison")))


def write_comparison(comparison: Comparison, folder: RunFolder) -> None:
    folder.check_free([VERDICT, *map(tables.file_of, comparison.tables)])
    folder.remove("compare")
    for name, table in comparison.tables.items():
        folder.write_table(name, table, "compare")
    with folder.writing(VERDICT, "compare") as path:
        path.write_text(f"{comparison.verdict}\n", encoding="utf-8")


def compare(*runs: Place, metric: str = "auc", out: Place | None = None) -> Comparison:
    """Rank the models of one or more runs, test every pair, and give a verdict.

    The files go to `out`: by default the run itself, or results/comparison for several.
    """
    if not runs:
        raise InputError("there is no run to compare.", "Give one or more run folders.")
    folders = {Path(run).resolve(): RunFolder.open(Path(run)) for run in runs}
    target = destination(runs, out)
    if (target / MANIFEST).exists() and RunFolder(target).exists and list(folders) != [target.resolve()]:
        raise InputError(f"{target} is a run, and holds only its own comparison.", "Choose another --out.")
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file.", "Give --out a folder.")

    distinct = len({path.name for path in folders}) == len(folders)
    read = [Run(folder, path.name if distinct else str(folder.path)) for path, folder in folders.items()]
    for run, folder in zip(read, folders.values(), strict=True):
        if not ("crossval" in run.progress or ("fit" in run.progress and run.config["test"])):
            raise InputError(
                f"{folder.path} holds {'saved models' if run.progress else 'labels'}, but no scores to compare.",
                "Run `drugbench crossval` first, or add a `test` cohort and run `drugbench fit`.",
            )
    comparison = Comparison(read, metric)
    write_comparison(comparison, RunFolder(target))
    return comparison
