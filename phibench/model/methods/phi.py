"""The scaling function of a ϕ-update."""

from collections.abc import Callable
from typing import Any

import numpy as np

from phibench.model.errors import require
from phibench.model.methods.program import Program
from phibench.model.methods.vectorise import one_by_one, vectorised

Function = Callable[[Any], Any]
FEW_POINTS = 32  # no more than these are quicker one by one than by tracing


class Phi:
    """ϕ on the interval (−limit, limit), for the update π⁺ ∝ π·ϕ(ηA).

    `f` is a pure function of one number. Without `limit`, phibench finds the largest radius on
    which ϕ is positive and increasing. `log` gives log ϕ directly, for a ϕ that would overflow or
    underflow. `latex` is its name in figures, in Matplotlib's mathtext and without dollar signs.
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
        return _at_each(self.f, t)

    def log(self, t: Any) -> Any:
        """log ϕ(t), for a number or an array; NaN where ϕ is negative or undefined."""
        if self.given_log is not None:
            return _at_each(self.given_log, t)
        with np.errstate(all="ignore"):
            return np.log(self(t))

    def frozen(self) -> "Phi":
        """This ϕ as it is now, with Programs for its functions."""
        if isinstance(self.f, Program) and isinstance(self.given_log, Program | None):
            return self
        log = self.given_log and vectorised(self.given_log)
        return Phi(vectorised(self.f), self.limit, log, latex=self.latex)

    def is_out_of_range(self, t: float) -> bool:
        """Whether computing ϕ(t) overflows or underflows on the way."""
        function = self.given_log or self.f
        try:
            with np.errstate(all="ignore", over="raise", under="raise"):
                value = getattr(function, "source", function)(np.float64(t))
        except (FloatingPointError, OverflowError):
            return True
        except (ValueError, ZeroDivisionError):
            return False
        return self.given_log is None and 0 < value < 1e-290


def _at_each(function: Function, t: Any) -> Any:
    if isinstance(function, Program) or np.size(t) > FEW_POINTS:
        return vectorised(function)(t)
    return one_by_one(function, t)
