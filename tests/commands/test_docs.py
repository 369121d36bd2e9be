import re
import shlex
from pathlib import Path

import pytest
import yaml

import drugbench
from drugbench.experiment.reading import read_config
from drugbench.experiment.recipes import build_recipe
from drugbench.experiment.user_code import UserCode
from scripts import config_reference

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"])


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_of_a_page_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("drugbench.pipeline.run.cpu_count", lambda: 1)
    targets = re.search(r"\.PHONY:(.*)", (ROOT / "Makefile").read_text())[1].split()
    for language, text in blocks(ROOT / page):
        if language == "yaml" and text.startswith("# "):
            Path(text.split()[1]).write_text(text)
        if language == "python":
            exec(text, {})
        for words in (shlex.split(line, comments=True) for line in text.splitlines() if language == "sh"):
            if words[0] == "drugbench":
                result = cli(*words[1:])
                assert result.status == 0, result.err
            elif words[0] == "make":
                assert words[1] in targets
    assert list(Path("results").glob("*/report.html"))


def test_the_cohort_example_shows_the_leak(tmp_path):
    audit = drugbench.crossval(drugbench.init(tmp_path, "cohort"), out=tmp_path / "run", jobs=1).audit
    assert len(audit) == 4 and (audit.auc_leaky > audit.auc + 0.1).all()


def test_the_config_reference_is_true_to_the_schema():
    assert config_reference.PAGE.read_text(encoding="utf-8") == config_reference.reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_configs_are_valid_and_its_links_lead_somewhere(page, saved):
    for text in (text for language, text in blocks(page) if language == "yaml" and "our-trial" not in text):
        content = yaml.safe_load(text)
        read_config(content | {"data": {"expression": "e.csv"} | content.get("data", {})})
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*/*.yaml")), ids=lambda path: path.stem)
def test_a_papers_config_names_only_catalogue_entries_and_known_models(path):
    config = read_config(path)
    recipes = [build_recipe(entry, config.features, False, UserCode()) for entry in config.models]
    blocks = [config.data, *(cohort.data for cohort in config.test)]
    named = {name for data in blocks for name in (data.expression, data.response, data.ids, data.gene_ids)}
    catalogue = yaml.safe_load((ROOT / "drugbench/data/catalogue.yaml").read_text(encoding="utf-8"))
    assert named | {recipe.selection.within for recipe in recipes} <= {None, *catalogue}
