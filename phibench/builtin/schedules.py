"""Multipliers of the step size."""

from collections.abc import Callable

import numpy as np

from phibench.hookspecs import hookimpl
from phibench.model.errors import require
from phibench.model.methods.iterate import Iterate
from phibench.model.methods.markers import Elementwise
from phibench.model.methods.schedule import CONSTANT, Schedule


def constant() -> Schedule:
    """η itself, at every step and state."""
    return CONSTANT


def visitation() -> Schedule:
    """η·w(s), where w = d_μ^π / (1 − γ): the step that a true gradient takes."""
    return Schedule(Elementwise(lambda it: it.visitation), smooth=True)


def geometric(ratio: float | None = None) -> Schedule:
    """η·ratio^k. The default ratio is 1/γ, as in Xiao (2022)."""
    require(ratio is None or ratio > 0, f"ratio must be positive, not {ratio}.")
    if ratio == 1:
        return CONSTANT

    def multiplier(it: Iterate) -> float:
        return np.power(np.divide(1, it.gamma) if ratio is None else float(ratio), it.step)

    limit = np.inf if ratio is None or ratio > 1 else 0.0
    return Schedule(Elementwise(multiplier), limit, smooth=True)


@hookimpl
def phibench_schedules() -> dict[str, Callable[..., Schedule]]:
    return {schedule.__name__: schedule for schedule in (constant, visitation, geometric)}
