"""Checks of an estimator's parameters. They come before those of the data, so a config can be checked without any."""

from collections.abc import Collection
from numbers import Integral, Real


class InvalidParameterError(ValueError):
    """Named after the error that scikit-learn's own estimators raise, whose class is private."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InvalidParameterError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def check_number(name: str, value: float, interval: str, *, whole: bool = False) -> None:
    """`interval` is written as in maths: `(0, 1]` leaves out 0 and includes 1."""
    low, high = map(float, interval[1:-1].split(","))
    if not (
        isinstance(value, Integral if whole else Real)
        and (low < value if interval[0] == "(" else low <= value)
        and (value < high if interval[-1] == ")" else value <= high)
    ):
        raise InvalidParameterError(f"{name} must be a {'whole ' * whole}number in {interval}; got {value!r}.")
