"""The commands about models: the built-in ones, and saved ones."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import drugbench
from drugbench.cli.experiments import Offline
from drugbench.cli.output import log_to_stderr, print_table
from drugbench.errors import InputError


def models() -> None:
    """List the built-in models, with their defaults and papers.

    \b
    Example:
      drugbench models
    """
    print_table(drugbench.list_models().drop(columns=["family", "summary"] if sys.stdout.isatty() else []))


def predict(
    model: Annotated[Path, Argument(help="A file that `fit` saved.", show_default=False)],
    expression: Annotated[str, Argument(help="An expression file, or a catalogue name.", show_default=False)],
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the CSV here.", show_default="stdout")] = None,
    harmonize: Annotated[
        str | None, Option(help="combat, zscore, quantile, rank, shambhala or none.", show_default="as saved")
    ] = None,
    scale: Annotated[str, Option(help="The file's scale: auto, as_is, linear or counts.")] = "auto",
    probes: Annotated[str | None, Option(help="Probes to genes: a table, or a GEO platform such as GPL96.")] = None,
    gene_ids: Annotated[str | None, Option(help="A table that translates between kinds of gene id.")] = None,
    view: Annotated[list[str] | None, Option(metavar="NAME=FILE", help="A further feature table.")] = None,
    min_gene_coverage: Annotated[
        float | None, Option(min=0.001, max=1, help="The share of genes that the file needs.", show_default="as saved")
    ] = None,
    trust_code: Annotated[bool, Option("--trust-code", help="Let a user's model run the code that it names.")] = False,
    offline: Offline = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print only the scores, and errors.")] = False,
) -> None:
    """Score new samples with a saved model, as CSV.

    \b
    Example:
      drugbench predict results/trial/models/Docetaxel.geeleher.zip patient.csv --harmonize rank
    """
    from drugbench.experiment.folder import replacing
    from drugbench.experiment.text import write_csv

    log_to_stderr(quiet=quiet)
    if out and out.resolve() in (model.resolve(), Path(expression).resolve()):
        raise InputError(f"--out is {out}, which is an input.", "Choose another file.")
    scores = drugbench.predict(
        model,
        expression,
        harmonize=harmonize,
        scale=scale,
        probes=probes,
        gene_ids=gene_ids,
        views=dict(pair.partition("=")[::2] for pair in view or ()),
        min_gene_coverage=min_gene_coverage,
        trust_code=trust_code,
        offline=offline,
    )
    if out is None:
        write_csv(scores, sys.stdout)
    elif out.exists() and not out.is_file():
        write_csv(scores, out)  # Such as /dev/stdout, which must not be replaced.
    else:
        with replacing(out) as path:
            write_csv(scores, path, compress=out.suffix == ".gz")
