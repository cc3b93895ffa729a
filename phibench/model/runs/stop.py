"""When a run ends, and why."""

import math
from dataclasses import dataclass
from enum import StrEnum

from phibench.model.errors import require

DEFAULT_EVALUATIONS = 10_000_000  # keeps a slow method that cannot leap from running for ever
MOST_STEPS = 10**15


class Status(StrEnum):
    CONVERGED = "converged"
    MAX_STEPS = "max_steps"
    LEFT_DOMAIN = "left_domain"
    NONFINITE = "nonfinite"
    NEVER_ENDS = "never_ends"
    ERROR = "error"


@dataclass(frozen=True)
class Stop:
    """End at the first step whose gap is at most 10^log10_gap, or after `steps` updates."""

    log10_gap: float | None
    steps: int
    evaluations: int | None = None  # after which to end too

    @classmethod
    def at(
        cls, gap: float | None = None, log10_gap: float | None = None, steps: float | None = None
    ) -> "Stop":
        """The rule that ends a run when the first of the given conditions is met."""
        require((gap, log10_gap, steps) != (None,) * 3, "give a gap, a log10_gap or steps.")
        require(
            gap is None or 0 < gap < math.inf,
            f"gap must be positive, not {gap}. Below 1e-308, use log10_gap.",
        )
        require(log10_gap is None or math.isfinite(log10_gap), "log10_gap must be finite.")
        require(
            steps is None or (0 <= steps <= MOST_STEPS and steps == int(steps)),
            f"steps must be a whole number from 0 to 1e15, not {steps}.",
        )
        targets = [x for x in (log10_gap, gap and math.log10(gap)) if x is not None]
        if steps is None:
            return cls(max(targets), MOST_STEPS, DEFAULT_EVALUATIONS)
        return cls(max(targets, default=None), int(steps))
