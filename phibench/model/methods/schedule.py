"""How the step size varies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from phibench.model.errors import require
from phibench.model.methods.algorithm import Iterate


@dataclass(frozen=True)
class Schedule:
    """`f(iterate)` returns η's multiplier: one number, or one per state.

    `limit` is where the multiplier tends, if that is 0 or inf: no finite run can show it, and
    some theorems exclude it.
    """

    f: Callable[[Iterate], Any]
    limit: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        require(callable(self.f), f"Schedule needs a function of the iterate, not {self.f!r}.")


CONSTANT = Schedule(lambda iterate: 1.0)
