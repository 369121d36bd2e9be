"""Put a report together: one page that needs no network, its figures, and its summary."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files

import jinja2

from drugbench.report import documents
from drugbench.report.blocks import Section, Table
from drugbench.report.comparing.comparison import Comparison
from drugbench.report.figures.style import Chart, drawing, looks_of
from drugbench.report.methods import methods
from drugbench.report.runs import Run
from drugbench.report.sections import cohorts, crossval, data, studies
from drugbench.report.sections.context import Context
from drugbench.report.words import counted

PAGE = "report.html"
DISCLAIMER = "For research, not for clinical decisions."
SECTIONS = {
    "Cross-validation": crossval.scores,
    "Test cohorts": cohorts.cohorts,
    "Comparison": crossval.comparisons,
    "ROC curves": crossval.roc,
    "Patients": cohorts.patients,
    "Responses": data.responses,
    "Grid sweep": studies.sweep,
    "Tissues": studies.tissues,
    "Genes": studies.genes,
    "Balance": studies.balance,
    "Agreement": studies.agreement,
    "Leakage audit": studies.audit,
    "Failed tasks": data.failures,
    "Samples": data.samples,
}


def _summary_tables(context: Context) -> Iterator[Table]:
    run = context.run
    yield from crossval.ranking_tables(context)
    if len(run["summary"]):
        yield crossval.summary_table(context, tuple(dict.fromkeys([context.comparison.metric, "auc", "bac"])), None)
    if len(run.at_full_size("test_summary")):
        yield cohorts.cohort_table(context, ("auc",), None)


def _facts(run: Run) -> list[str]:
    facts = [counted(run.manifest["samples"], "sample"), counted(run.manifest["genes"], "gene")]
    drugs = {drug for name in ("summary", "models") for drug in run[name].get("drug", ())}
    return facts + ([counted(len(drugs), "drug"), counted(len(run.models), "model")] if drugs else [])


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _html(context: Context, sections: list[Section]) -> str:
    def source(name: str) -> str:
        return (files(__package__) / "templates" / name).read_text(encoding="utf-8")

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = _base64
    environment.tests["chart"] = lambda block: isinstance(block, Chart)
    script, (paragraph, references) = source("sorting.js"), methods(context.run, context.comparison)
    return environment.from_string(source("report.html")).render(
        run=context.run,
        facts=_facts(context.run),
        disclaimer=DISCLAIMER,
        verdict=context.comparison.verdict,
        sections=sections,
        methods=paragraph,
        references=references,
        style=source("report.css"),
        script=script,
        script_hash=hashlib.sha256(script.encode()).digest(),
    )


def report_files(run: Run, comparison: Comparison) -> dict[str, bytes]:
    """Each file by its name in the run folder. The page comes last, so that it is there only if the rest is."""
    context = Context(run, comparison, looks_of(run.models))
    with drawing():
        sections = [Section(title, blocks) for title, build in SECTIONS.items() if (blocks := list(build(context)))]
    made: dict[str, bytes] = {}
    for chart in (block for section in sections for block in section.blocks if isinstance(block, Chart)):
        made |= {f"figures/{chart.name}.svg": chart.svg, f"figures/{chart.name}.png": chart.png}
    paragraphs, tables = [*comparison.verdict.sentences, DISCLAIMER], list(_summary_tables(context))
    texts = {
        "summary.md": "\n".join(documents.markdown(run.name, paragraphs, tables)),
        "summary.tex": "\n".join(documents.latex(paragraphs, tables)),
        PAGE: _html(context, sections),
    }
    return made | {name: f"{text}\n".encode() for name, text in texts.items()}
