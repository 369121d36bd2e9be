import gzip
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import yaml

from drugbench.data import network
from drugbench.data.load import load_study
from drugbench.data.settings import DataSettings, Locations

EXPRESSION = """gene,A1,B2,C3,D4
TP53,7.25,8.5,6.125,7.75
EGFR,3.5,4.25,9.5,0.5
MYC,10.5,11.25,9.75,12.5
"""
OUTCOMES = "sample,response\nA1,CR\nB2,PD\nC3,CR\nD4,PD\n"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DRUGBENCH_DATA", str(tmp_path / "cache"))
    monkeypatch.setattr(network, "PAUSES", (0.0, 0.0))
    return tmp_path / "cache"


@pytest.fixture
def here(tmp_path):
    return Locations(base=tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return write


@pytest.fixture
def load(write, here):
    """`load_study`, where a setting that has a line break, or is bytes, stands for a file with that content."""

    def load(expression=EXPRESSION, response=OUTCOMES, *, cohort=False, **settings):
        settings |= {"expression": expression, "response": response}
        for key, value in settings.items():
            if isinstance(value, bytes) or (isinstance(value, str) and "\n" in value):
                settings[key] = write(f"{key}.csv", value).name
        return load_study(DataSettings(**settings), here, cohort=cohort)

    return load


@pytest.fixture
def matrix_of():
    """The text of a small matrix with these samples in its columns, the i-th of which has TP53 = i + 0.5."""

    def matrix_of(*samples):
        rows = [
            [gene, *(f"{i + offset}" for i in range(len(samples)))] for gene, offset in (("TP53", 0.5), ("MYC", 2.5))
        ]
        return "".join(",".join(row) + "\n" for row in (["gene", *samples], *rows))

    return matrix_of


@pytest.fixture
def lab_catalogue(write, monkeypatch):
    def lab_catalogue(entries):
        text = entries if isinstance(entries, str) else yaml.safe_dump(entries)
        monkeypatch.setenv("DRUGBENCH_CATALOG", str(write("catalogue.yaml", text)))

    return lab_catalogue


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        answers = self.server.routes.get(urlsplit(self.path).path, [{"status": 404}])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        answer = answer(self.path) if callable(answer) else answer
        answer = {"body": answer} if isinstance(answer, bytes) else answer
        body = answer.get("body", b"")
        time.sleep(answer.get("delay", 0))
        self.send_response(answer.get("status", 200))
        for name, value in ({"Content-Length": len(body)} | answer.get("headers", {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests = {}, []

    def serve(self, url, *answers):
        """Give these answers in turn, and the last for ever: a body, or a dict of status, headers, body and delay."""
        self.routes[urlsplit(url).path] = list(answers)

    def handle_error(self, *_):
        """A client that has timed out closes its end."""


@pytest.fixture
def mirror(monkeypatch):
    with Mirror() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        monkeypatch.setenv("DRUGBENCH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def series_matrix():
    """A made-up series matrix of two probes, with a list of characteristics for each sample."""

    def series_matrix(accession, characteristics, *, platform="GPL1", titles=None, empty=False):
        names = [f"GSM{number}" for number in range(1, len(characteristics) + 1)]

        def row(key, cells):
            return "\t".join([key, *(f'"{cell}"' for cell in cells)])

        lines = [
            row("!Series_title", ["Made up"]),
            row("!Series_geo_accession", [accession]),
            row("!Series_supplementary_file", [f"ftp://example.org/{accession}_counts.txt.gz"]),
            row("!Series_platform_id", ["GPL999"]),
            row("!Series_platform_id", [platform]),
            "",
            row("!Sample_title", titles or [f"biopsy {name[3:]}" for name in names]),
            row("!Sample_geo_accession", names),
            row("!Sample_source_name_ch1", [f"Sample ID -- {i // 2}, biopsy" for i in range(len(names))]),
            *(
                row("!Sample_characteristics_ch1", ["".join(facts[i : i + 1]) for facts in characteristics])
                for i in range(max(map(len, characteristics)))
            ),
            row("!Sample_platform_id", [platform] * len(names)),
            "!series_matrix_table_begin",
            row('"ID_REF"', names),
            *(
                "\t".join([probe, *(str(value + i) for i in range(len(names)))])
                for probe, value in ([] if empty else [('"1_at"', 5.5), ("2_at", 7.5), ("3_at", 8.5), ("4_at", 1.5)])
            ),
            "!series_matrix_table_end\n",
        ]
        return "\n".join(lines).encode()

    return series_matrix


@pytest.fixture
def platform():
    def platform(accession="GPL1", column="Gene symbol", genes=("TP53", "MYC", "MYC", "A /// B")):
        rows = "".join(f'{number}_at\t"an odd quote\t{gene}\n' for number, gene in enumerate(genes, 1))
        head = f"^Annotation\n!Annotation_platform = {accession}\n!platform_table_begin\nID\tGene title\t{column}\n"
        return f"{head}{rows}!platform_table_end\n".encode()

    return platform
