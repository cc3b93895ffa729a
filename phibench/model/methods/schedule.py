"""How the step size varies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from phibench.model.errors import require
from phibench.model.methods.algorithm import Init, require_init
from phibench.model.methods.iterate import Iterate


@dataclass(frozen=True)
class Schedule:
    """`f(iterate)` returns η's multiplier: one number, or one per state.

    `limit` is where the multiplier tends. It matters if it is 0 or inf: no finite run can show
    that, and some theorems exclude it. `init(mdp)` returns any object, which `f` finds in
    `iterate.memory`. `smooth` promises that `f` depends on the step and the policy alone, and
    smoothly, so that runs may leap.
    """

    f: Callable[[Iterate], Any]
    limit: float | None = None
    init: Init | None = field(default=None, kw_only=True)
    smooth: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        require(callable(self.f), f"Schedule needs a function of the iterate, not {self.f!r}.")
        require(
            self.limit is None or (not callable(self.limit) and self.limit >= 0),
            f"a schedule's limit must be 0 or more, not {self.limit}.",
        )
        require_init(self.init)


CONSTANT = Schedule(lambda iterate: 1.0, smooth=True)
