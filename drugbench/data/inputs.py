"""The files behind a `data:` block."""

from pathlib import Path

import pandas as pd

from drugbench.data import cache, sources
from drugbench.data.matrix import Matrix, read_matrix
from drugbench.data.settings import DataSettings, Locations
from drugbench.data.tables import read_table
from drugbench.errors import InputError


class Inputs:
    def __init__(self, settings: DataSettings, locations: Locations) -> None:
        self.settings, self.locations = settings, locations
        self.checksums: dict[str, str] = {}
        self.guesses: list[str] = []
        self.default_labels = None

    def path(self, key: str, source: str, role: str | None = None) -> Path:
        path = sources.locate(source, self.locations, role or key)
        self.checksums[key] = cache.checksum(path)
        return path

    def table(self, role: str, source: str) -> pd.DataFrame:
        return read_table(self.path(role, source))

    def matrix(self) -> Matrix:
        return read_matrix(self.path("expression", self.settings.expression))

    def probes(self) -> dict[str, str] | None:
        return None

    def response_table(self, *, required: bool) -> pd.DataFrame | None:
        if self.settings.response is None and required:
            raise InputError("`data` has no `response`.")
        return self.table("response", self.settings.response) if self.settings.response else None

    def annotation_tables(self) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
        return self.table("annotations", self.settings.annotations) if self.settings.annotations else None, None
