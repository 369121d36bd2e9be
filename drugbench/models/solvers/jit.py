"""The one decorator that compiles a kernel."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, and keep the machine code on disk. `options` go to `numba.njit`.

    Kernels release the GIL, so that a worker can notice that its parent has gone.
    """
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Function) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # A read-only install without a home has nowhere to keep a cache.
            return numba.njit(**options)(function)

    return compile_lazily
