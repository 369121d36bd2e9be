"""The commands that take a config or a run folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import drugbench
from drugbench.cli.output import log_to_stderr, print_table, width, with_intervals
from drugbench.cli.reports import print_verdict
from drugbench.errors import DrugbenchError

if TYPE_CHECKING:
    from drugbench.pipeline.results import Tables

Config = Annotated[Path, Argument(help="The experiment's YAML file.", show_default=False)]
Out = Annotated[Path | None, Option(metavar="DIR", help="The run folder.", show_default="results/<config's name>")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the results of another experiment in that folder.")]
Offline = Annotated[bool, Option("--offline", help="Download nothing.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only errors. The run folder's log still gets everything.")]

MOST_ROWS = 150


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write.")],
    template: Annotated[str, Option(help="`screen` (simulated cell lines) or `cohort` (real patients).")] = "screen",
) -> None:
    """Write a commented experiment.yaml with example data.

    \b
    Example:
      drugbench init demo --template cohort
    """
    config = drugbench.init(folder, template)
    print(f"Wrote an example on {'a simulated screen' if template == 'screen' else 'real patients'}. Run it with:")
    print(f"  drugbench run {config}")


def label(
    config: Config, out: Out = None, overwrite: Overwrite = False, offline: Offline = False, quiet: Quiet = False
) -> None:
    """Derive cutoffs and labels: cutoffs.csv, labels.csv and samples.csv.

    \b
    Example:
      drugbench label experiment.yaml
    """
    log_to_stderr(quiet=quiet)
    tables = drugbench.label(config, out=out, overwrite=overwrite, offline=offline)
    if not quiet:
        cutoffs = tables["cutoffs"]
        shown = cutoffs.drop(columns="measure").loc[:, :"n_ambiguous"].dropna(axis=1, how="all")
        shown = shown.rename(columns={"resistant_cutoff": "below", "sensitive_cutoff": "above"})
        shown["used"] = cutoffs.skipped.isna().map({True: "yes", False: "no"})
        title = f"Resistant `below` and sensitive `above`, as {cutoffs.unit[0]}" if "below" in shown else "Classes"
        print_table(shown.rename(columns=lambda name: name.removeprefix("n_")), title)
        print(f"Results are in {tables.path}")


def _print_results(tables: "Tables", command: str) -> None:
    if command != "fit" and "summary" in tables:
        summary = tables["summary"]
        if len(summary) <= MOST_ROWS:
            shown = with_intervals(summary, ["drug", "model", "n"], ["bac", *["mcc"] * (width() >= 110), "auc"])
            print_table(shown, "Cross-validation, with 95% intervals")
        else:
            means = summary.groupby("model", sort=False)[["bac", "mcc", "auc"]].mean().reset_index()
            print_table(means, f"Means over {summary.drug.nunique()} drugs; summary.csv has each with its interval")
        if "audit" in tables:
            audit = tables["audit"].head(MOST_ROWS)
            shown = with_intervals(audit, ["drug", "model"], ["auc", "auc_leaky", "auc_leaky_shuffled", "auc_shuffled"])
            print_table(shown.join(audit.filter(["p_value"])), "Audit: `leaky` chose its genes on all samples")
    if command != "crossval" and "test_summary" in tables:
        scores = tables["test_summary"]
        largest = scores[scores.train_fraction == scores.train_fraction.max()].head(MOST_ROWS)
        figures = ["auc", "spearman"] + ["mauc"] * (scores.train_fraction.nunique() > 1)
        shown = with_intervals(largest, ["cohort", "drug", "model", "n_train_used", "n"], figures)
        print_table(shown, "Test cohorts, with 95% intervals")
    if command != "crossval" and "models" in tables:
        print(f"Saved {len(tables['models'])} models in {tables.path / 'models'}.")
        print("Each file contains its training data, without sample ids: share it only as you may share those data.")
    if command == "run":
        print_verdict(tables.path)
        print(f"The report is {tables.path / 'report.html'}")
    print(f"Results are in {tables.path}")


def _computing(name: str, summary: str, example: str) -> Callable[..., None]:
    """`crossval`, `fit` and `run` differ only in the stages that they call for."""

    def command(
        config: Config,
        out: Out = None,
        jobs: Annotated[int | None, Option(min=1, metavar="N", help="Cores to use.", show_default="all")] = None,
        repeats: Annotated[int | None, Option(min=1, metavar="N", help="Overrides the config's cv.repeats.")] = None,
        scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
        dry_run: Annotated[bool, Option("--dry-run", help="Check everything, estimate the time, and stop.")] = False,
        overwrite: Overwrite = False,
        offline: Offline = False,
        quiet: Quiet = False,
    ) -> None:
        log_to_stderr(quiet=quiet)
        options = {"out": out, "jobs": jobs, "repeats": repeats, "overwrite": overwrite, "offline": offline}
        if dry_run:
            from drugbench.experiment.progress import duration

            work = drugbench.dry_run(name, config, **options)
            print_table(work.iloc[:, :4].assign(cpu_time=work.cpu_seconds.map(duration)))
            print(f"{work.to_run.sum():,} of {work.tasks.sum():,} tasks to run.", end=" ")
            print(f"Estimated time on this machine: {duration(work.seconds.sum())}.")
            return
        tables = getattr(drugbench, name)(config, scheduler=scheduler, quiet=quiet, **options)
        if not quiet:
            _print_results(tables, name)
        stages = [stage for stage in ("crossval", "fit") if name in (stage, "run")]
        if failed := sum(done.failed for stage, done in tables.folder.progress().items() if stage in stages):
            lists = " and ".join(str(tables.path / f"{t}.csv") for t in ("failures", "fit_failures") if t in tables)
            raise DrugbenchError(
                f"{failed} tasks failed, and their models' results are marked incomplete.",
                f"The reasons are in {lists}. The same command tries only those tasks again.",
            )

    command.__name__, command.__doc__ = name, f"{summary}\n\n\b\nExample:\n  drugbench {name} {example}"
    return command


crossval = _computing(
    "crossval",
    "Cross-validate the models: predictions.csv.gz, folds.csv and summary.csv.",
    "experiment.yaml --repeats 2",
)
fit = _computing("fit", "Train and save the models, and score the test cohorts.", "trial.yaml --out results/trial")
run = _computing(
    "run", "Do all that the config calls for, then compare and report.", "experiment.yaml --jobs 8 --quiet"
)


def status(run: Annotated[Path, Argument(help="The run folder.", show_default=False)]) -> None:
    """Show how far a run has come.

    \b
    Example:
      drugbench status results/experiment
    """
    stages = drugbench.status(run)
    if stages.empty:
        print(f"{run} holds labels only.")
        return
    print_table(
        stages.assign(
            progress=[f"{100 * done // planned}%" for done, planned in zip(stages.done, stages.planned, strict=True)]
        )
    )
    if (stages.state == "stopped").any():
        print("The command that started it continues from here.")
