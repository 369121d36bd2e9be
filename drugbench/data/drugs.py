"""One drug's several names."""

import re
from functools import cache
from importlib.resources import files

from drugbench.data.study import Study
from drugbench.data.tables import folded
from drugbench.errors import InputError

_WITH_ID = re.compile(r"(.+?)\s*\((\d+)\)")
_SALT = re.compile(r"[ _-]+(hydrochloride|hcl|mesylate|tosylate|ditosylate|malate|sulfate|citrate|tartrate|disodium)$")


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]+", "", _SALT.sub("", folded(name).strip())) or name


@cache
def _generic_names() -> dict[str, str]:
    text = files("drugbench.data").joinpath("drug_synonyms.txt").read_text(encoding="utf-8")
    rows = [line.split(",") for line in text.splitlines() if not line.startswith("#")]
    return {_spelling(name): _spelling(row[0]) for row in rows for name in row}


def _name_and_id(name: str) -> tuple[str, str | None]:
    match = _WITH_ID.fullmatch(name.strip())
    return (match[1], match[2]) if match else (name, None)


def drug_key(name: str) -> str:
    """A key that is equal for every spelling and synonym of a drug, with or without a screen's `(id)` after it."""
    spelling = _spelling(_name_and_id(name)[0])
    return _generic_names().get(spelling, spelling)


def find_drug(name: str, study: Study) -> str | None:
    """The column of `study.responses` that holds a drug, if any. A name that fits several columns is an error."""
    columns = list(study.responses.columns)
    if name in columns:
        return name
    key, drug_id = drug_key(name), _name_and_id(name)[1]
    if drug_id:
        columns = [
            column for column in columns if drug_id in (_name_and_id(column)[1], *study.synonyms.get(column, ()))
        ]
    found = (
        [column for column in columns if _spelling(_name_and_id(column)[0]) == _spelling(name)]
        or [column for column in columns if drug_key(column) == key]
        or [column for column in columns if key in map(drug_key, study.synonyms.get(column, ()))]
    )
    if len(found) > 1:
        raise InputError(
            f"the screen has {len(found)} drugs that go by `{name}`: {', '.join(found)}.",
            "They were screened apart, and their responses differ. Name the one that you mean, as it is written here.",
        )
    return found[0] if found else None
