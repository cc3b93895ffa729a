"""How the engine's own functions are compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import overload

# No reference counts: their atomic updates would cost more than a whole step of a small problem.
# No `fastmath` beyond fused multiply-adds: the rest of it breaks tests for NaN and infinity.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}
WITHOUT_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing into the compiled code that calls it."""
    return numba.njit(function, forceinline=True, **OPTIONS, **WITHOUT_WRAPPERS)


def routine(function: Callable[..., Any]) -> Any:
    """As `kernel`, for a function too long or too rarely called to be worth inlining."""
    return numba.njit(function, **OPTIONS, **WITHOUT_WRAPPERS)


def implements(operation: Callable[..., Any], kind: type) -> Callable[..., Any]:
    """Make the decorated function `operation`'s body where its first argument is a `kind`."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        def select(first: Any, *rest: Any) -> Any:
            return function if getattr(first, "instance_class", None) is kind else None

        options = {**OPTIONS, "forceinline": True}
        overload(operation, jit_options=options, strict=False)(select)
        return function

    return register


@cache
def entry(function: Any, argument_types: tuple[Any, ...]) -> Callable[..., Any]:
    """`function` compiled for Python to call, through a cache on disk.

    The result does not check its arguments' types, which would take longer than many calls do.
    """
    named = FunctionType(function.__code__, function.__globals__)
    # numba names its cache file after the function, and would miss edits in other files.
    named.__qualname__ = f"{function.__name__}_{_source_digest()}"
    dispatcher = numba.njit(named, nogil=True, **OPTIONS)
    with suppress(RuntimeError):  # neither the package nor the user's cache folder is writable
        dispatcher.enable_caching()
    return dispatcher.compile(argument_types)


def call(function: Any, *arguments: Any) -> Any:
    """Call `function`, compiled for these arguments."""
    return entry(function, tuple(map(numba.typeof, arguments)))(*arguments)


@cache
def _source_digest() -> str:
    package = Path(__file__).parents[2]
    files = sorted([*package.glob("engine/**/*.py"), *package.glob("model/**/*.py")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
