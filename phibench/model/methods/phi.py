"""The scaling function of a ϕ-update."""

from collections.abc import Callable
from typing import Any

import numpy as np

from phibench.model.errors import require

Function = Callable[[Any], Any]


class Phi:
    """ϕ on the interval (−limit, limit), for the update π⁺ ∝ π·ϕ(ηA).

    `f` takes one number. Without `limit`, phibench finds the largest radius on which ϕ is
    positive and increasing. `log` gives log ϕ directly, for a ϕ that would overflow or underflow.
    `latex` is its name in figures, in Matplotlib's mathtext and without dollar signs.
    """

    def __init__(
        self,
        f: Function,
        limit: float | None = None,
        log: Function | None = None,
        *,
        latex: str | None = None,
    ) -> None:
        require(callable(f), f"Phi needs a function of t, not {f!r}.")
        require(log is None or callable(log), f"log must be a function of t, not {log!r}.")
        require(limit is None or limit > 0, f"the limit of ϕ must be positive, not {limit}.")
        self.f = f
        self.limit = limit
        self.given_log = log
        self.latex = latex

    def __call__(self, t: Any) -> Any:
        """ϕ(t), for a number or an array."""
        return elementwise(self.f, t)

    def log(self, t: Any) -> Any:
        """log ϕ(t), for a number or an array; NaN where ϕ is negative or undefined."""
        if self.given_log is not None:
            return elementwise(self.given_log, t)
        with np.errstate(all="ignore"):
            return np.log(self(t))


def elementwise(function: Function, t: Any) -> Any:
    """`function` at each entry of `t`: in one call if it takes arrays, else one by one."""
    points = np.array(t, dtype=float)
    with np.errstate(all="ignore"):
        try:
            values = np.asarray(function(points.copy()), dtype=float)
            if values.shape == points.shape:
                return values[()]
        except (TypeError, ValueError, ArithmeticError, IndexError):
            pass  # a branch, or `math`, needs single numbers
        return np.reshape([_at(function, point) for point in points.flat], points.shape)[()]


def _at(function: Function, point: float) -> float:
    """Python's `math` raises where NumPy and compiled code return inf or NaN."""
    try:
        return float(function(point))
    except OverflowError:
        return np.nan
    except ValueError as error:
        if str(error).startswith(("math domain error", "expected a ")):
            return np.nan
        raise
