import csv
import html
import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest

import drugbench
from drugbench.errors import InputError
from drugbench.report.documents import latex_text, markdown_text
from drugbench.report.figures.style import looks_of


def page(run):
    return (run / "report.html").read_text(encoding="utf-8")


def figures(run):
    return {path.stem for path in (run / "figures").glob("*.svg")}


def texts(svg):
    return [element.text for element in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_run_ends_with_a_page_that_opens_with_the_verdict(hostile):
    text = page(hostile)
    titles = re.findall("<h2>(.*?)</h2>", text)
    assert (titles[0], titles[-1]) == ("Verdict", "Methods")
    assert {"Cross-validation", "Comparison", "Responses", "Grid sweep", "Tissues", "Genes", "Samples"} < set(titles)
    for words in (
        "not for clinical decisions",
        "simulated data",
        "stratified 3-fold",
        "Nadeau C, Bengio Y",
        "Demšar J",
    ):
        assert words in text
    assert "DeLong" not in text
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', text))
    assert {"scores-auc", "roc", "critical-difference", "responses", "gene-publications"} < figures(hostile)
    assert figures(hostile) == {path.stem for path in (hostile / "figures").glob("*.png")}


def test_names_stay_text_everywhere(hostile, hostile_names):
    assert page(hostile).count("<script") == 1
    assert "<b>" not in page(hostile)
    assert all(name in html.unescape(page(hostile)) for name in hostile_names)
    assert set(hostile_names[1:]) < set(texts(hostile / "figures/scores-auc.svg"))
    assert all(re.fullmatch(r"[\w-]+\.(svg|png)", path.name) for path in (hostile / "figures").iterdir())
    assert {path.name for path in hostile.parent.iterdir()} == {"run", "response.csv", "papers.csv"}
    for name in ("ranking.csv", "pairwise.csv"):
        cells = {cell for row in csv.reader((hostile / name).read_text().splitlines()) for cell in row}
        assert {"'=1+1", "'@good"} < cells
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    for name, escape in (("summary.md", markdown_text), ("summary.tex", latex_text)):
        summary = (hostile / name).read_text(encoding="utf-8")
        assert "<script" not in summary
        assert all(escape(drug) in summary for drug in hostile_names)


def test_markup_is_escaped():
    assert latex_text(r"\input{a_b} 5% <$>") == r"\textbackslash{}input\{a\_b\} 5\% \textless{}\$\textgreater{}"
    assert markdown_text("_a_ nbc_svr [x](y)|<b>\n") == r"\_a\_ nbc_svr \[x\](y)\|&lt;b&gt; "


def test_a_trial_gets_its_figures_and_marks_models_that_saw_the_cohort(trial):
    drugbench.make_report(trial)
    assert {"cohort-auc", "cohort-roc", "mauc", "patients", "other-drugs"} < figures(trial)
    assert {"link_a1_ridge †", "ridge"} < set(texts(trial / "figures/mauc.svg"))
    assert "Sees the test samples" in page(trial)
    assert "Johnson WE" in page(trial)


def test_the_flowps_studies_come_with_their_caveats(crossval):
    run = crossval(
        drugs=["sim-shift"],
        models=["untrimmed_bnb", "untrimmed_ridge"],
        features={"select": "auc", "count": 6},
        cv={"folds": 3, "repeats": 1},
        balance_factors=[0.25, 1, 4],
        feature_importance=True,
        audit={"selection_leak": True, "permutations": 2},
    )
    drugbench.make_report(run)
    assert {"balance", "agreement", "audit"} < figures(run)
    assert "by itself raises their agreement" in page(run)


def test_failed_and_waiting_tasks_are_on_the_page(two_drugs, interrupted):
    run = interrupted(two_drugs, "model = 'poor' AND fold = 1", "ValueError: <no luck>")
    text = drugbench.make_report(run).read_text(encoding="utf-8")
    assert "4 tasks failed" in text
    assert "ValueError: &lt;no luck&gt;" in text
    assert "* Incomplete." in text


@pytest.mark.parametrize("command", ["label", "fit", "waiting"])
def test_a_run_without_scores_gets_a_reduced_report(config, two_drugs, interrupted, tmp_path, command):
    if command == "waiting":
        run = interrupted(two_drugs, "1")
    else:
        run = getattr(drugbench, command)(config, out=tmp_path, **({"jobs": 1} if command == "fit" else {})).path
    assert "nothing to compare" in drugbench.make_report(run).read_text(encoding="utf-8")
    assert figures(run) == {"responses"}


def test_a_new_report_clears_its_old_files_and_no_others(two_drugs, tmp_path):
    run = shutil.copytree(two_drugs, tmp_path / "run")
    drugbench.make_report(run, metric="pr_auc")
    before = page(run)
    (run / "figures/scores-sensitivity.png").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        drugbench.make_report(run, metric="sensitivity")
    assert page(run) == before
    drugbench.make_report(run)
    assert "scores-pr_auc" not in figures(run)
    assert (run / "figures/scores-sensitivity.png").read_text() == "mine"


def test_an_unchanged_rerun_draws_nothing_again(config, tmp_path):
    small = config | {"drugs": ["sim-shift"]}
    written = (drugbench.run(small, out=tmp_path, jobs=1).path / "report.html").stat().st_mtime_ns
    assert (drugbench.run(small, out=tmp_path, jobs=1).path / "report.html").stat().st_mtime_ns == written


def test_no_two_models_look_alike():
    looks = looks_of({f"model{number}": {"sees_cohort": False} for number in range(32)}).values()
    assert (
        len({(look.colour, look.marker) for look in looks}) == len({(look.colour, look.dashes) for look in looks}) == 32
    )


COMMANDS = """
import sys
from drugbench.cli import app
for command in ("compare", "report"):
    app([command, sys.argv[1]], standalone_mode=False)
print("loaded:", [name for name in ("sklearn", "numba", "matplotlib.pyplot") if name in sys.modules])
"""


def test_the_same_bytes_come_from_a_bare_process_and_from_a_caller_with_its_own_style(two_drugs, tmp_path):
    ours, theirs = (shutil.copytree(two_drugs, tmp_path / name) for name in ("ours", "theirs"))
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red", "text.usetex": True}):
        before = dict(dict.items(matplotlib.rcParams))
        drugbench.make_report(ours)
        assert dict(dict.items(matplotlib.rcParams)) == before
    bare = {key: value for key, value in os.environ.items() if key not in ("HOME", "DISPLAY")}
    done = subprocess.run(
        [sys.executable, "-c", COMMANDS, theirs], env=bare, capture_output=True, text=True, check=True
    )
    assert "good beats chance" in done.stdout
    assert "loaded: []" in done.stdout
    for path in [ours / "report.html", *(ours / "figures").iterdir()]:
        assert path.read_bytes() == (theirs / path.relative_to(ours)).read_bytes()


PROBE = """<body><pre></pre>
<iframe src="report.html" width="1280"></iframe><iframe src="report.html" width="360"></iframe>
<script>
onload = () => {
  const found = [...document.querySelectorAll("iframe")].map(({ contentDocument: page }) => {
    for (const folded of page.querySelectorAll("details")) folded.open = true;
    const table = page.querySelector("table");
    const clicked = (column) => {
      table.tHead.rows[0].cells[column].querySelector("button").click();
      return [...table.tBodies[0].rows].map((row) => parseFloat(row.cells[column].textContent));
    };
    return {
      title: page.title,
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      broken: [...page.images].filter((image) => !image.naturalWidth).length,
      once: clicked(2),
      twice: clicked(2),
    };
  });
  document.querySelector("pre").textContent = JSON.stringify(found);
};
</script>"""


def test_in_a_browser_tables_sort_nothing_overflows_and_no_name_runs(hostile, tmp_path):
    if not (chromium := shutil.which("chromium")):
        assert os.environ.get("CI") != "true", "CI needs chromium"
        pytest.skip("chromium is not on PATH")
    shutil.copy(hostile / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(PROBE)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    wide, narrow = json.loads(re.search("<pre>(.*?)</pre>", dom)[1])
    for found in (wide, narrow):
        assert (found["title"], found["overflow"], found["broken"]) == ("experiment: drugbench report", 0, 0)
        assert len(set(found["once"])) > 2
        assert found["twice"] == sorted(found["once"]) == found["once"][::-1]
