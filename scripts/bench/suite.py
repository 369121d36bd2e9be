"""What a suite is asked for, and how it prints its answer."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from scripts.bench.measure import Usage

Row = Sequence[str]


class Request(NamedTuple):
    scratch: Path
    pattern: str
    real_data: Path | None
    whole: bool
    limit: int

    def wants(self, case: str) -> bool:
        return re.search(self.pattern, case) is not None


def print_table(title: str, note: str, header: Row, rows: Iterable[Row]) -> None:
    """Print each row as soon as it is measured. A table without rows is left out."""
    for number, row in enumerate(rows):
        if not number:
            print(f"\n### {title}\n\n{textwrap.fill(note, 120)}\n")
            print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
        print(f"| {' | '.join(row)} |", flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:#.2g}".rstrip(".")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{figure(seconds * scale)} {unit}"


def memory(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB"


def cost(used: Usage | None, limit: int = 0) -> str:
    return f"{duration(used.cpu)}, {memory(used.megabytes)}" if used else f"over {limit} s"


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"
