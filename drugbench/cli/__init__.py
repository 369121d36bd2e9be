"""The command line: parse, call, print. Heavy imports happen inside each command."""

import gc
import logging
import os
import signal
import sqlite3
import sys
from typing import Annotated, NoReturn

import typer

from drugbench import __version__
from drugbench.cli import experiments, fetch, models, reports
from drugbench.cli.output import log_to_stderr
from drugbench.errors import DrugbenchError

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"drugbench {__version__}")
        raise typer.Exit


@app.callback()
def _drugbench(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find out which drug-response predictor really works on your data. For research, not for clinical decisions.

    \b
    Example:
      drugbench init demo && drugbench run demo/experiment.yaml
    """
    log_to_stderr()


for command in (
    experiments.init,
    fetch.fetch,
    experiments.label,
    experiments.crossval,
    experiments.fit,
    models.predict,
    reports.compare,
    reports.report,
    experiments.run,
    experiments.status,
    models.models,
):
    app.command()(command)


class Interrupted(BaseException):
    """Ctrl-C or SIGTERM. It is no Exception, so that nothing takes it for a model's failure."""


def _interrupt(*_: object) -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # A second one ends the process at once.
    raise Interrupted


def _fail(message: str, status: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)


def main() -> None:
    # Before numpy loads, or its idle threads would spin on cores that `--jobs` did not grant.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    gc.set_threshold(50_000)  # At the default, a fifth of start-up goes into collecting while modules load.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # Its notes on its font cache would reach cron's mail.
    logging.raiseExceptions = False  # A full disk is reported once, by the write that matters.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    resume = "Finished work is saved, and the same command continues from there."
    try:
        app(prog_name="drugbench")
    except DrugbenchError as error:
        _fail(str(error), error.exit_status)
    except Interrupted:
        _fail(f"interrupted.\n  {resume}", 1)
    except (OSError, sqlite3.OperationalError) as error:
        _fail(f"cannot read or write a file: {error}.\n  Check the disk's free space and permissions. {resume}", 1)
    except MemoryError:
        _fail(f"out of memory.\n  Use fewer --jobs or genes. {resume}", 1)
