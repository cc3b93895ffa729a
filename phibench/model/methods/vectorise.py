"""A function of one number on whole arrays, in the quickest way that agrees with Python."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.methods.program import Operation, Program
from phibench.model.methods.tracing import trace

SCANNED_TO = 1e3  # a ϕ that is sound this far is taken to be sound everywhere
RADII = np.unique([0, *np.geomspace(1e-8, SCANNED_TO, 5000), *np.linspace(0, 50, 2001)])
# Python takes microseconds a point, and a trace errs only by a wrong turn, not here and there.
_VERIFIED_AT = np.concatenate([-RADII[::-20], RADII[::20]])


def vectorised(function: Callable[[Any], Any]) -> Program:
    """Traced; or else handed whole arrays; or else called for each number."""
    if isinstance(function, Program):
        return function
    with suppress(Exception):  # whatever is wrong with it, it will say again to plain numbers
        traced = trace(getattr(function, "py_func", function))  # inside numba's wrapper, if any
        if _is_verified(traced, getattr(function, "__code__", None)):
            return traced
    with suppress(Exception):
        if _agrees(at_once := _opaque(lambda t: function(t.copy()), function)):
            return at_once
    return _opaque(partial(one_by_one, function), function)


def one_by_one(function: Callable[[Any], Any], t: Any) -> Floats:
    points = np.asarray(t, dtype=float)
    with np.errstate(all="ignore"):
        return np.reshape([_at(function, point) for point in points.flat], points.shape)[()]


def _opaque(on_arrays: Callable[[Floats], Any], source: Callable[[Any], Any]) -> Program:
    def operation(t: Floats) -> Floats:
        return np.reshape(on_arrays(t.ravel()), t.shape)

    return Program(1, (Operation(operation, (0,)),), 1, source)


@lru_cache(maxsize=256)
def _is_verified(program: Program, code: object) -> bool:
    return _agrees(program)


def _agrees(program: Program) -> bool:
    expected = one_by_one(program.source, _VERIFIED_AT)
    defined, near_zero = ~np.isnan(expected), np.abs(_VERIFIED_AT) < 1
    rounding = 1e-15 * np.median(np.nan_to_num(np.abs(expected[near_zero]), posinf=0))
    # Some of the points come alone too, in case the others made it look right.
    return all(
        np.allclose(program(_VERIFIED_AT[some]), expected[some], rtol=1e-11, atol=rounding)
        for some in (defined, defined & near_zero & (_VERIFIED_AT > 0))
    )


def _at(function: Callable[[Any], Any], point: float) -> float:
    """Python's `math` raises where NumPy returns inf or NaN."""
    try:
        return float(function(point))
    except OverflowError:
        return np.nan
    except ValueError as error:
        if str(error).startswith(("math domain error", "expected a ")):
            return np.nan
        raise
