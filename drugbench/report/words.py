"""Names, lists and numbers, as a reader meets them."""

from collections.abc import Iterable

import numpy as np

METRICS = {
    "auc": "AUC",
    "bac": "BAC",
    "mcc": "MCC",
    "pr_auc": "PR-AUC",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ambiguous_rate": "ambiguous rate",
    "rmse": "RMSE",
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
}
SEES_TEST = "†"


def printable(text: object) -> str:
    return "".join(character if character.isprintable() else " " for character in str(text))


def measure_name(name: str) -> str:
    return {"activity_area": "activity area", "auc": "dose-response AUC"}.get(name, name.removeprefix("ln_").upper())


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Iterable[object], most: int = 12) -> str:
    """`a`, `a and b`, `a, b and c`, or the first few and a count of the rest."""
    words = [str(name) for name in names]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def number(value: float, digits: int = 3) -> str:
    return "" if np.isnan(value) else f"{value:z.{digits}f}"


def interval(low: float, high: float) -> str:
    return "" if np.isnan(low) else f"[{number(low, 2)}, {number(high, 2)}]"


def p_value(p: float) -> str:
    return "" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    return "no p" if np.isnan(p) else f"p {'' if p < 0.001 else '= '}{p_value(p)}"
