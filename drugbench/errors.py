"""The errors that a user sees. Each names the place, the cause and the way out, one line apiece."""

import difflib
from collections.abc import Iterable


class DrugbenchError(Exception):
    """A failure that needs no traceback, such as a download that keeps breaking."""

    exit_status = 1

    def __str__(self) -> str:
        return "\n  ".join(str(line) for line in self.args if line)


class InputError(DrugbenchError):
    """Bad usage, config or data, found before any fitting."""

    exit_status = 2


def examples(names: Iterable[object], most: int = 5) -> str:
    """List the first few names, and count the rest."""
    names = list(names)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(str(name) for name in names[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """Offer the nearest known name, or else list some."""
    by_folded = {option.casefold(): option for option in known}
    if nearest := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean `{by_folded[nearest[0]]}`?"
    return f"Choose from: {examples(by_folded.values(), 15)}."
