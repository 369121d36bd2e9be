"""The files behind a `data:` block, with the settings that catalogue entries bring."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from drugbench.data import cache, geo, sources
from drugbench.data.catalogue import Entry, Role
from drugbench.data.matrix import Matrix
from drugbench.data.settings import DataSettings, Locations
from drugbench.data.sheets import is_geo
from drugbench.data.tables import name_key
from drugbench.errors import InputError


def _with_defaults(settings: DataSettings, blocks: list[dict[str, Any]]) -> DataSettings:
    """Later blocks win, and the user's settings win over all. `where` is merged condition by condition."""
    merged: dict[str, Any] = {}
    conditions: dict[str, tuple[str, Any]] = {}
    own = settings.model_dump(exclude_defaults=True)
    for block in (*blocks, own):
        merged |= block
        conditions |= {name_key(name): (name, values) for name, values in block.get("where", {}).items()}
    if "patient_column" in own and "patient_pattern" not in own:
        merged.pop("patient_pattern", None)
    where = {name: values for name, values in conditions.values() if values is not None}
    return DataSettings(**merged | {"where": where})


def _without_repeated_headers(table: pd.DataFrame) -> pd.DataFrame:
    """TCGA's clinical tables have two more header rows: older names, and the ids of their data elements."""
    return table.iloc[2:] if len(table) > 1 and table.iloc[1, 0].startswith("CDE_ID:") else table


class Inputs:
    """Finds and reads each file, and keeps its checksum."""

    def __init__(self, settings: DataSettings, locations: Locations, *, with_response: bool = True) -> None:
        self.locations = locations
        self.checksums: dict[str, str] = {}
        self.guesses: list[str] = []
        self._entry = entry = sources.entry_of(settings.expression, locations)
        response = settings.response
        if response is None and with_response:
            names_a_column = settings.column and (entry.geo if entry else is_geo(self._expression_path(settings)))
            response = settings.expression if names_a_column or (entry and entry.knows_response) else None
        cohort = sources.entry_of(response, locations) if response else None
        blocks = [entry.samples, entry.expression] if entry else []
        blocks += [cohort.samples, cohort.response] if cohort else []
        self.settings = _with_defaults(settings.model_copy(update={"response": response}), blocks)
        self.default_labels = self._labels(cohort)
        if cohort and cohort.labels and cohort.notes:
            self.guesses.append(f"{cohort.name}: {cohort.notes}")
        if conditions := self.settings.where.keys() - settings.where.keys():
            listed = "; ".join(f"{name}: {', '.join(self.settings.where[name] or ())}" for name in sorted(conditions))
            self.guesses.append(f"The catalogue keeps only the samples with {listed}. `data.where` overrides this.")

    def _labels(self, cohort: Entry | None) -> dict[str, Any] | None:
        """A cohort's labels, unless the user has chosen another response than the one that they describe."""
        if cohort is None or cohort.labels is None or self.settings.measure != cohort.response.get("measure"):
            return None
        same_column = name_key(self.settings.column or "") == name_key(cohort.response.get("column", ""))
        return cohort.labels.model_dump(exclude_defaults=True) if same_column else None

    def _expression_path(self, settings: DataSettings) -> Path:
        return sources.locate(settings.expression, self.locations, "expression")

    def path(self, source: str, role: Role, key: str | None = None) -> Path:
        path = sources.locate(source, self.locations, role)
        self.checksums[key or role] = cache.checksum(path)
        return path

    def table(self, source: str, role: Role) -> pd.DataFrame:
        return _without_repeated_headers(geo.read_samples(self.path(source, role)))

    def expression(self) -> tuple[Matrix, dict[str, str] | None]:
        """The matrix, and each probe's gene if it is one of probes."""
        path = self.path(self.settings.expression, "expression")
        matrix = geo.read_expression(path)
        source = self.settings.probes or geo.probes_source(path)
        if source is None:
            return matrix, None
        if source == "keep":
            return replace(matrix, labels=dict([next(iter(matrix.labels.items()))])), None
        try:
            table = source if isinstance(source, Path) else self.path(source, "probes")
        except InputError as error:
            raise InputError(*error.args, "Or set `data.probes` to your own table, or to `keep`.") from None
        probes = geo.read_probes(table)
        self.guesses.append(f"{path.name}: probes were translated to genes with {table.name}.")
        heading, names = max(matrix.labels.items(), key=lambda label: sum(name in probes for name in label[1]))
        holds_probes = any(name in probes for name in names)
        return replace(matrix, labels={heading: names}) if holds_probes else matrix, probes

    def response_table(self, *, required: bool) -> pd.DataFrame | None:
        if self.settings.response is None:
            if required:
                raise self._no_response()
            return None
        paths = sources.locate_all(self.settings.response, self.locations, "response")
        for number, path in enumerate(paths, 1):
            self.checksums["response" if number == 1 else f"response.{number}"] = cache.checksum(path)
        tables = [_without_repeated_headers(geo.read_samples(path)) for path in paths]
        table = pd.concat(tables, ignore_index=True).fillna("") if len(tables) > 1 else tables[0]
        table.attrs = tables[0].attrs | {"file": " + ".join(path.name for path in paths)}
        return table

    def _no_response(self) -> InputError:
        own = "Add `response:` under `data:`, with a table of samples and their responses."
        if self._entry is None:
            return InputError(f"the config gives no response for {self.settings.expression}.", own)
        name = self._entry.name
        return InputError(
            f"the catalogue knows no response field for `{name}`, so the labels must come from you.",
            own,
            f"Or run `drugbench fetch {name}`, and name one of its characteristics as `column:`."
            * bool(self._entry.geo),
        )

    def deposited_annotations(self) -> pd.DataFrame | None:
        """The sample table that comes with the expression, unless it is already the response table."""
        source = self.settings.expression
        if source.casefold() == (self.settings.response or "").casefold():
            return None
        path = self._expression_path(self.settings)
        return geo.read_samples(path) if is_geo(path) else None
