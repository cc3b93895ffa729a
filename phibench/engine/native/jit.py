"""How the engine's own functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import overload

# No reference counts: their atomic updates would cost more than a whole step of a small problem.
# No `fastmath` beyond fused multiply-adds: the rest of it breaks tests for NaN and infinity.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}
WITHOUT_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
Function = TypeVar("Function", bound=Callable[..., Any])
# Unsigned indices spare numba its test for negative ones. Mixed with signed ones, they give floats.
signed: Any = np.int64
unsigned: Any = np.uint64


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing into the compiled code that calls it."""
    return numba.njit(function, forceinline=True, **OPTIONS, **WITHOUT_WRAPPERS)


def routine(function: Function) -> Function:
    """As `kernel`, for a function too long or too rarely called to be worth inlining."""
    return numba.njit(function, **OPTIONS, **WITHOUT_WRAPPERS)


def viewing(function: Function) -> Function:
    """As `kernel`, for a function that returns a view, which numba allows only with counts."""
    return numba.njit(function, forceinline=True, **OPTIONS | {"_nrt": True}, **WITHOUT_WRAPPERS)


def reordering(function: Function) -> Function:
    """As `routine`, for a function whose sums may be taken in any order."""
    options = OPTIONS | {"fastmath": {"reassoc", "contract"}}
    return numba.njit(function, **options, **WITHOUT_WRAPPERS)


def allocating(function: Function) -> Function:
    """As `routine`, for a function that makes arrays."""
    return numba.njit(function, **OPTIONS | {"_nrt": True}, **WITHOUT_WRAPPERS)


def implements(operation: Callable[..., Any], kind: type) -> Callable[[Function], Function]:
    """Make the decorated function `operation`'s body where its first argument is a `kind`."""

    def register(function: Function) -> Function:
        def select(first: Any, *rest: Any) -> Any:
            return function if getattr(first, "instance_class", None) is kind else None

        options = {**OPTIONS, "forceinline": True}
        overload(operation, jit_options=options, strict=False)(select)
        return function

    return register
