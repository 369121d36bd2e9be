import gzip
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
import typer
from typer.testing import CliRunner

from drugbench.cli.fetch import fetch as command
from drugbench.data import network, pubmed
from drugbench.data.load import load_study
from drugbench.data.settings import DataSettings, Locations
from drugbench.errors import DrugbenchError, InputError
from drugbench.pipeline.fetch import catalogue, fetch

URL = "https://data.invalid/screens/table.csv"
TABLE = b"line,X\nA1,1.5\nB2,2.5\n"
FAULTS = {
    "cut short": {"body": TABLE[:10], "headers": {"Content-Length": len(TABLE)}},
    "a web page": b"\n<!DOCTYPE html><html>Checking your browser</html>",
    "empty": b"",
    "202": {"status": 202},
    "429": {"status": 429, "headers": {"Retry-After": 0}},
    "503": {"status": 503},
    "damaged": gzip.compress(TABLE)[:-6],
}
LASTING_FAULTS = {"404": {"status": 404}, "403": {"status": 403}, "SHA-256": TABLE + b"C3,1\n"}


@pytest.fixture(autouse=True)
def entries(lab_catalogue):
    pinned = {"url": URL, "sha256": hashlib.sha256(TABLE).hexdigest()}
    lab_catalogue(
        {
            "pinned": {"title": "[bold]Ours", "files": {"response": pinned}, "response": {"measure": "ic50"}},
            "unpinned": {"files": {"response": {"url": URL}}},
            "private": {"files": {"response": {"name": "table.csv"}}},
        }
    )


def cached_files(cache):
    return [path for path in cache.rglob("*") if path.is_file() and path.name != ".lock"]


def run(*arguments):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False).stdout


def test_a_config_fetches_what_it_names_once(load, mirror):
    mirror.serve(URL, TABLE)
    for _ in range(2):
        assert load(response="pinned").responses["X"].tolist() == [1.5, 2.5]
    assert mirror.requests == ["/screens/table.csv"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(mirror, fault):
    mirror.serve(URL, FAULTS[fault], FAULTS[fault], TABLE)
    assert fetch(["unpinned"])[0].paths[0].read_bytes() == TABLE


@pytest.mark.parametrize("fault", FAULTS | LASTING_FAULTS)
def test_a_bad_download_is_never_cached_and_prints_the_way_out(mirror, own_cache, fault):
    mirror.serve(URL, (FAULTS | LASTING_FAULTS)[fault])
    with pytest.raises(DrugbenchError, match=f"(?s){fault}.*{URL}.*drugbench fetch pinned --from FILE") as error:
        fetch(["pinned"])
    assert error.value.exit_status == 1
    assert cached_files(own_cache) == []
    assert len(mirror.requests) == (1 if fault in LASTING_FAULTS else 3)


def test_a_server_that_asks_for_a_pause_gets_it(mirror, monkeypatch):
    monkeypatch.setattr(network, "time", SimpleNamespace(sleep=(pauses := []).append))
    mirror.serve(URL, {"status": 429, "headers": {"Retry-After": 7}}, TABLE)
    fetch(["pinned"])
    assert pauses == [7]


def test_a_silent_server_times_out(mirror, monkeypatch):
    monkeypatch.setattr(network, "TIMEOUT", (1, 0.02))
    mirror.serve(URL, {"delay": 0.5, "body": TABLE})
    with pytest.raises(DrugbenchError, match="stopped answering"):
        fetch(["pinned"])


def test_a_redirect_is_followed(mirror):
    mirror.serve(URL, {"status": 302, "headers": {"Location": "/moved"}})
    mirror.serve("/moved", TABLE)
    assert fetch(["pinned"])[0].paths[0].read_bytes() == TABLE


def test_two_jobs_download_one_file_once(mirror):
    mirror.serve(URL, {"delay": 0.2, "body": TABLE})
    with ThreadPoolExecutor(2) as pool:
        assert [each[0].paths[0].read_bytes() for each in pool.map(fetch, [["pinned"]] * 2)] == [TABLE] * 2
    assert len(mirror.requests) == 1


def test_offline_forbids_downloads_but_uses_an_imported_file(mirror, write, tmp_path, matrix_of):
    settings = DataSettings(expression=write("e.csv", matrix_of("A1")).name, response="pinned")
    offline = Locations(base=tmp_path, offline=True)
    with pytest.raises(InputError, match="--offline forbids"):
        load_study(settings, offline)
    fetch(["pinned"], source=write("by hand.csv.gz", TABLE))
    assert load_study(settings, offline).responses.shape == (2, 1)
    assert mirror.requests == []


def test_an_imported_file_is_verified_too(write, own_cache):
    with pytest.raises(InputError, match="SHA-256"):
        fetch(["pinned"], source=write("other.csv", TABLE + b"C3,1\n"))
    assert cached_files(own_cache) == []


def test_an_entry_without_an_address_takes_only_from(write):
    with pytest.raises(InputError, match="fetch private --from FILE"):
        fetch(["private"])
    assert fetch(["private"], source=write("any.csv", TABLE))[0].paths[0].read_bytes() == TABLE


def test_an_unwritable_cache_names_the_variable(write, monkeypatch):
    monkeypatch.setenv("DRUGBENCH_DATA", str(write("a file", "") / "below"))
    with pytest.raises(DrugbenchError, match="Set DRUGBENCH_DATA"):
        fetch(["pinned"])


def test_a_wrong_name_suggests_the_nearest(load):
    with pytest.raises(InputError, match="Did you mean `depmap-models`"):
        load(ids="depmap-model")
    with pytest.raises(InputError, match=r"Did you mean `expression\.csv`"):
        load(ids="expresion.csv")
    with pytest.raises(InputError, match="cannot serve as `ids`"):
        load(ids="gdsc2")
    with pytest.raises(InputError, match="Did you mean `ccle-response`"):
        fetch(["ccle-responses"])


def test_every_built_in_entry_is_credited():
    built_in = catalogue().set_index("name").drop(["pinned", "unpinned", "private"])
    assert (built_in[["title", "citation", "terms"]] != "").all(axis=None)
    assert built_in.loc[["GSE20194", "GSE2658", "GSE39754", "ccle-response"], "needs"].tolist() == [
        *("", "response", "labels", "measure")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x:\n  fils: {}\n", "Did you mean `files`"),
        ("x:\n  geo: GSE1\n  response: {colum: a}\n", "Did you mean `column`"),
        ("x:\n  files: {ids: {name: ../up}}\n", "x.files.ids.0.name"),
        ("a: &a [x, x]\nb: [*a, *a]\n", "YAML alias"),
        ("x: [\n", "not valid YAML"),
        ("- x\n", "does not map names"),
    ],
)
def test_a_slip_in_a_labs_catalogue_is_named(lab_catalogue, text, message):
    lab_catalogue(text)
    with pytest.raises(InputError, match=message):
        catalogue()


def test_the_command_lists_and_fetches(mirror):
    mirror.serve(URL, TABLE)
    assert run("pinned").startswith("pinned: [bold]Ours\n")
    line = next(line for line in run("--list").splitlines() if line.startswith("pinned"))
    assert line.split() == ["pinned", "response", "yes", "[bold]Ours"]
    with pytest.raises(InputError, match="either names"):
        run()


def search(path):
    term = parse_qs(urlsplit(path).query)["term"][0]
    counts = {'"a&b c"[Title/Abstract] AND "TP53"[Title/Abstract]': 12}
    return json.dumps({"esearchresult": {"count": str(counts.get(term, 0))}}).encode()


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(pubmed, "time", SimpleNamespace(sleep=(pauses := []).append))
    return pauses


def test_publication_counts_are_asked_once_and_within_the_rate_limit(mirror, pauses):
    mirror.serve("/entrez/eutils/esearch.fcgi", {"status": 429}, search)
    genes = ["TP53 (7157)", "MYC"]
    assert pubmed.publication_counts('a&b "c"', genes, Locations()).to_dict() == {"TP53 (7157)": 12, "MYC": 0}
    assert pubmed.publication_counts("a&b c", ["TP53"], Locations(offline=True)).tolist() == [12]
    assert len(mirror.requests) == 3
    assert len(pauses) == 2
    assert min(pauses) > 1 / 3
    with pytest.raises(InputError, match="--offline"):
        pubmed.publication_counts("a&b c", ["KRAS"], Locations(offline=True))


def test_a_failed_search_is_no_count_of_zero_and_loses_nothing(mirror, pauses):
    mirror.serve("/entrez/eutils/esearch.fcgi", search, b'{"esearchresult": {"ERROR": "busy"}}')
    with pytest.raises(DrugbenchError, match="holds no count"):
        pubmed.publication_counts("a&b c", ["TP53", "ZZZ"], Locations())
    assert pubmed.publication_counts("a&b c", ["TP53"], Locations(offline=True)).tolist() == [12]
