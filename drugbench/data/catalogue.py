"""The catalogue of public data: the entries of `catalogue.yaml`, a lab's own, and any GEO accession."""

import os
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

import yaml
from pydantic import Field, ValidationError, model_validator

from drugbench.data.files import open_text
from drugbench.data.settings import DataSettings, OneOrMore, Settings
from drugbench.errors import InputError, suggestion

Role = Literal["expression", "response", "ids", "annotations", "drug_names", "gene_ids", "gene_list", "probes", "view"]

MAX_CATALOGUE_CHARACTERS = 1_000_000
ACCESSION = re.compile(r"GSE\d{1,9}(?:-GPL\d{1,9})?|GDS\d{1,9}|GPL\d{1,9}")
_GEO = "https://ftp.ncbi.nlm.nih.gov/geo"
_GEO_TERMS = "NCBI places no limits on the use of GEO's data; its submitters may."


class File(Settings):
    url: str | None = Field(None, pattern=r"^https?://")
    """Without one, the file comes only from `fetch --from`."""
    fallback_url: str | None = Field(None, pattern=r"^https?://")
    """Where to look if `url` is not found."""
    name: str | None = Field(None, pattern=r"^[^/\\.][^/\\]*$")
    size: int | None = None
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    accession: str | None = None
    """The GEO record that the file must hold."""

    @model_validator(mode="after")
    def _has_a_name(self) -> Self:
        if not self.filename:
            raise ValueError("a file needs a `name`, or a `url` that ends in one")
        return self

    @property
    def filename(self) -> str:
        return self.name or re.sub(r"[^\w.+-]", "_", unquote(Path(urlsplit(self.url or "").path).name)).lstrip(".")


class Labels(Settings):
    rule: str
    sensitive: Annotated[list[str], OneOrMore] = Field([])
    resistant: Annotated[list[str], OneOrMore] = Field([])
    threshold: float | list[float] | None = None


class Entry(Settings):
    name: str
    title: str = ""
    citation: str = ""
    terms: str = ""
    notes: str = ""
    geo: str | None = Field(None, pattern=f"^(?:{ACCESSION.pattern})$")
    """The GEO record that holds the sample table and, unless `files` has one, the expression."""
    files: dict[Role, Annotated[list[File], OneOrMore, Field(min_length=1)]] = Field({})
    go_terms: list[str] = Field([])
    samples: dict[str, Any] = Field({})
    """Keys of `data:` that apply whether the entry supplies the expression or the response."""
    expression: dict[str, Any] = Field({})
    """Keys of `data:` that apply when it supplies the expression."""
    response: dict[str, Any] = Field({})
    """Keys of `data:` that apply when it supplies the response."""
    labels: Labels | None = None

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not (self.files or self.geo):
            raise ValueError("an entry needs `files` or `geo`")
        if any(len(listed) > 1 for role, listed in self.files.items() if role != "response"):
            raise ValueError("only a response may come in several files")
        for block in (self.samples, self.expression, self.response):
            DataSettings(**{"expression": self.name, **block})
        return self

    @property
    def files_by_role(self) -> dict[Role, list[File]]:
        if not self.geo:
            return self.files
        record = [geo_file(self.geo)]
        if self.geo.startswith("GPL"):
            return {"probes": record, **self.files}
        return {"expression": record, "response": record, "annotations": record, **self.files}

    @property
    def all_files(self) -> list[File]:
        return list(dict.fromkeys(file for listed in self.files_by_role.values() for file in listed))

    @property
    def knows_response(self) -> bool:
        return "response" in self.files or "column" in self.response


def geo_folder(accession: str) -> str:
    kind, folder = {"GSE": ("series", "matrix"), "GDS": ("datasets", "soft"), "GPL": ("platforms", "annot")}[
        accession[:3]
    ]
    record = accession.partition("-")[0]
    return f"{_GEO}/{kind}/{record[:3]}{record[3:-3]}nnn/{record}/{folder}/"


def geo_file(accession: str) -> File:
    name = accession + {"GSE": "_series_matrix.txt.gz", "GDS": ".soft.gz", "GPL": ".annot.gz"}[accession[:3]]
    # Not every platform has an annotation file, but each has its own record.
    record = f"https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?targ=self&acc={accession}&form=text&view=full"
    fallback = record if accession.startswith("GPL") else None
    return File(url=geo_folder(accession) + name, fallback_url=fallback, accession=accession)


def _parse(text: str) -> Any:
    # This loader reads every value as text, so `No` stays an outcome, and the models then give each its type.
    return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


@cache
def _built_in() -> dict[str, dict[str, Any]]:
    return _parse(files("drugbench.data").joinpath("catalogue.yaml").read_text(encoding="utf-8"))


def _lab_entries(path: Path) -> dict[str, dict[str, Any]]:
    place = f"the catalogue {path}, which DRUGBENCH_CATALOG names,"
    if not path.is_file():
        raise InputError(f"{place} does not exist.", "Correct the variable, or unset it.")
    with open_text(path) as stream:
        text = stream.read(MAX_CATALOGUE_CHARACTERS + 1)
    if len(text) > MAX_CATALOGUE_CHARACTERS:
        raise InputError(f"{place} has over {MAX_CATALOGUE_CHARACTERS:,} characters, which is the limit.")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > 10:
                raise InputError(f"{place} uses a YAML alias, or nests over 10 deep.", "Write each value out plainly.")
        entries = _parse(text) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{place} is not valid YAML.", " ".join(str(error).split())) from None
    if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
        raise InputError(f"{place} does not map names to entries.", "Write `NAME:`, and indent its keys below it.")
    return entries


def _definitions() -> dict[str, dict[str, Any]]:
    """Each entry's keys, by its name in lower case. A lab's keys replace those of a built-in entry of that name."""
    layers = [_built_in()]
    layers += [_lab_entries(Path(path)) for path in os.environ.get("DRUGBENCH_CATALOG", "").split(os.pathsep) if path]
    definitions: dict[str, dict[str, Any]] = {}
    for layer in layers:
        for name, keys in layer.items():
            definitions[name.casefold()] = definitions.get(name.casefold(), {}) | keys | {"name": name}
    return definitions


def _entry(keys: dict[str, Any]) -> Entry:
    try:
        return Entry.model_validate({"terms": _GEO_TERMS} | keys if "geo" in keys else keys)
    except ValidationError as error:
        problem = error.errors()[0]
        known = [name for model in (Entry, File, Labels, DataSettings) for name in model.model_fields]
        place = ".".join(map(str, (keys["name"], *problem["loc"])))
        raise InputError(
            f"catalogue entry `{place}`: {problem['msg']}.",
            suggestion(str(problem["loc"][-1]), known) if problem["type"] == "extra_forbidden" else "",
            "Correct it in the file that DRUGBENCH_CATALOG names.",
        ) from None


def entries() -> list[Entry]:
    return [_entry(keys) for keys in _definitions().values()]


def find_entry(name: str) -> Entry | None:
    definitions = _definitions()
    if keys := definitions.get(name.casefold()):
        return _entry(keys)
    if not ACCESSION.fullmatch(accession := name.upper()):
        return None
    # One platform of a listed series is still that cohort.
    series = definitions.get(accession.partition("-")[0].casefold(), {"citation": f"NCBI GEO, {accession}"})
    return _entry(series | {"name": accession, "geo": accession})
