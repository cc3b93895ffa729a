"""A policy update, what it sees and what it promises."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from phibench.model.arrays import Bools, Floats
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.phi import Phi


class Iterate(NamedTuple):
    """The current policy and its exact evaluation. Only `memory` may be written to."""

    step: int
    policy: Floats  # (S, A)
    log_policy: Floats  # (S, A), −inf for unavailable actions
    advantage: Floats  # (S, A), 0 for unavailable actions
    value: Floats  # (S,)
    visitation: Floats  # (S,), w = (I − γP_π)⁻ᵀμ
    gamma: float
    memory: Floats  # from `Algorithm.init`
    available: Bools  # (S, A)


class Limit(NamedTuple):
    """The optimum that a run approaches."""

    advantage: Floats  # A*, (S, A), exactly 0 on optimal and unavailable actions
    visitation: Floats  # w*, (S,)
    delta: float
    gamma: float


@dataclass(frozen=True)
class Prediction:
    """How an algorithm's gap falls in the end. Give one of the three."""

    log_rate: float | Floats | None = None  # per step; or per pair, and then the slowest counts
    slope: float | None = None  # of log gap against log step
    finite: bool = False  # optimal after finitely many steps


@dataclass(frozen=True)
class Algorithm:
    """`update(iterate, eta)` returns unnormalised log-probabilities, shape (S, A), −inf for zero.

    `eta` is a number, or a column of shape (S, 1) when the schedule gives one step per state.
    `init(mdp)` returns the array that `update` finds in `iterate.memory`, and may change.
    `prediction(limit, eta)` returns the Prediction that runs with a constant step are held to.
    """

    update: Callable[[Iterate, Any], Any]
    init: Callable[[MDP], Any] | None = None
    prediction: Callable[[Limit, float], Prediction] | None = None
    latex: str | None = field(default=None, kw_only=True)  # its name in figures
    phi: Phi | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        require(callable(self.update), f"Algorithm needs a function, not {self.update!r}.")

    @classmethod
    def from_phi(cls, phi: Phi) -> "Algorithm":
        """The ϕ-update π⁺ ∝ π·ϕ(ηA). Only this form is shrunk and held to the paper's theorems."""
        return cls(
            lambda it, eta: it.log_policy + phi.log(eta * it.advantage), latex=phi.latex, phi=phi
        )
