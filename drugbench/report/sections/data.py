"""What went in, and what was lost on the way."""

from collections.abc import Iterator

import pandas as pd

from drugbench.errors import examples
from drugbench.report.blocks import Block, table
from drugbench.report.figures import samples as draw
from drugbench.report.sections.context import Context
from drugbench.report.words import capital, counted, measure_name


def responses(context: Context) -> Iterator[Block]:
    run, measure = context.run, context.run.manifest["measure"]
    if (cutoffs := run["cutoffs"]).empty:
        return
    unit = measure["potency_unit"] if measure else "outcome"
    xlabel = capital(f"{measure_name(measure['name'])} as {unit}") if measure else "Outcome"
    caption = (
        "Each drug's responses over every sample screened, with the cutoffs between the classes. "
        "An arrow gives the height of a bar that is cut short."
    )
    yield from draw.responses(caption, run["labels"], cutoffs, f"{xlabel} (higher is more sensitive)")
    columns = {
        "drug": "Drug",
        "rule": "Rule",
        "resistant_cutoff": "Resistant below",
        "sensitive_cutoff": "Sensitive above",
        "n_sensitive": "Sensitive",
        "n_resistant": "Resistant",
        "n_ambiguous": "Ambiguous",
        "n_missing": "Not measured",
        "n_sensitive_used": "Sensitive with expression",
        "n_resistant_used": "Resistant with expression",
    }
    caption = "Classes" + f" and cutoffs, as {unit}" * bool(cutoffs.sensitive_cutoff.notna().any()) + "."
    yield table(caption, cutoffs, columns, {}, file="cutoffs.csv", folded=len(cutoffs) > 15)
    if len(skipped := cutoffs.dropna(subset="skipped")):
        caption = f"{counted(len(skipped), 'drug')} cannot be split into two usable classes."
        yield table(caption, skipped, {"drug": "Drug", "skipped": "Why"}, {}, folded=len(skipped) > 15)


def failures(context: Context) -> Iterator[Block]:
    for name in ("failures", "fit_failures"):
        if len(failed := context.run[name]):
            groups = failed.groupby(["model", "error"], sort=False).drug
            reasons = groups.agg(tasks="size", drugs=lambda drugs: examples(drugs.unique())).reset_index()
            columns = {"model": "Model", "tasks": "Tasks", "drugs": "Drugs", "error": "Error"}
            caption = f"{counted(len(failed), 'task')} failed, and count towards no score. {name}.csv lists each."
            yield table(caption, reasons, columns, context.looks, most=50)


def samples(context: Context) -> Iterator[Block]:
    run = context.run
    if len(matched := run["samples"]):
        fates = matched.assign(fate=matched.used.map({True: "used", False: "left out"})).groupby(["fate", "reason"])
        counts = fates["sample"].agg(samples="size", names=lambda names: examples(names, 3)).reset_index()[::-1]
        columns = {"fate": "Fate", "reason": "Why", "samples": "Samples", "names": "Such as"}
        yield table("How the samples of the training files were matched. samples.csv lists each.", counts, columns, {})
    remarks = [("training data", guess) for guess in run.manifest["guesses"]]
    remarks += [
        (name, guess) for name, cohort in run.manifest.get("cohorts", {}).items() for guess in cohort["guesses"]
    ]
    remarks += [(name, note) for name, stage in run.manifest["stages"].items() for note in stage["notes"]]
    if remarks:
        frame = pd.DataFrame(remarks, columns=["about", "remark"])
        caption = "What drugbench assumed or left out."
        yield table(caption, frame, {"about": "About", "remark": "Remark"}, {}, folded=len(remarks) > 15)
