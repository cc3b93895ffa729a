"""Multipliers of the step size."""

from collections.abc import Callable

import numpy as np

from phibench.hookspecs import hookimpl
from phibench.model.errors import require
from phibench.model.methods.schedule import CONSTANT, Schedule


def constant() -> Schedule:
    """η itself, at every step and state."""
    return CONSTANT


def visitation() -> Schedule:
    """η·w(s), where w = d_μ^π / (1 − γ): the step that a true gradient takes."""
    return Schedule(lambda it: it.visitation)


def geometric(ratio: float | None = None) -> Schedule:
    """η·ratio^k. The default ratio is 1/γ, as in Xiao (2022)."""
    if ratio is None:
        return Schedule(lambda it: (1 / np.float64(it.gamma)) ** float(it.step), limit=np.inf)
    require(ratio > 0, f"ratio must be positive, not {ratio}.")
    if ratio == 1:
        return CONSTANT
    return Schedule(lambda it: ratio ** float(it.step), limit=np.inf if ratio > 1 else 0.0)


@hookimpl
def phibench_schedules() -> dict[str, Callable[..., Schedule]]:
    return {schedule.__name__: schedule for schedule in (constant, visitation, geometric)}
