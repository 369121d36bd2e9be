"""Work that the models of one split have in common, such as a Gram matrix, is done once."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_memory: ContextVar[dict[Any, Any] | None] = ContextVar("memory", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    """Let `shared` functions remember their results until the block ends."""
    token = _memory.set({})
    try:
        yield
    finally:
        _memory.reset(token)


def shared(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Inside `sharing()`, run a pure function once for the same arguments. Outside it, always run it.

    Arrays count as the same only when they are the same object, so callers change neither arguments nor results.
    """

    @functools.wraps(function)
    def remembering(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        memory = _memory.get()
        if memory is None:
            return function(*args, **kwargs)
        values = (*args, *kwargs.values())
        key = (function, *kwargs, *(("array", id(v)) if isinstance(v, np.ndarray) else v for v in values))
        if key not in memory:
            # The arguments are kept too: the id of a freed array could be handed to another.
            memory[key] = (function(*args, **kwargs), values)
        return memory[key][0]

    return remembering
