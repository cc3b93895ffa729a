"""A run, with all that the checks need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from phibench.engine.optimum import Optimum, optimum_of, visitation_of
from phibench.model.arrays import Floats
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm
from phibench.model.methods.phi import Phi
from phibench.model.methods.schedule import CONSTANT, Schedule
from phibench.model.runs.outcome import Verdict
from phibench.model.runs.trace import Trace
from phibench.theory.assumptions import Assumptions, assumptions_of
from phibench.theory.updates import Updates

Judgement = tuple[Verdict, str]
T = TypeVar("T")


@dataclass(frozen=True)
class Evidence:
    mdp: MDP
    algorithm: Algorithm
    eta: float
    trace: Trace
    schedule: Schedule = CONSTANT
    is_exact: bool = True  # False where the update saw an estimate of the advantage
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, derive: Callable[["Evidence"], T]) -> T:
        """derive(self), computed the first time that it is asked for."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return self._derived[derive]

    @cached_property
    def assumptions(self) -> Assumptions:
        return assumptions_of(self.phi)

    @cached_property
    def optimum(self) -> Optimum:
        return optimum_of(self.mdp)

    @property
    def delta(self) -> float:
        return self.optimum.delta

    @property
    def phi(self) -> Phi:
        assert self.algorithm.phi is not None
        return self.algorithm.phi

    @property
    def is_constant(self) -> bool:
        return self.schedule is CONSTANT

    @cached_property
    def log_sup_gap(self) -> Floats:
        """log ‖e‖∞, for each row of the trace."""
        return self.trace.log10_sup_gap * np.log(10)

    @cached_property
    def updates(self) -> Updates:
        return Updates(self.mdp, self.trace, self.algorithm.phi)

    @cached_property
    def visitation(self) -> Floats:
        """w of the last policy."""
        return visitation_of(self.mdp, self.trace.policy)

    @cached_property
    def last_log_policy(self) -> Floats:
        """Shape (S, A), with −inf for dropped pairs and throughout settled states."""
        snapshots, table = self.trace.snapshots, np.full(self.mdp.r.size, -np.inf)
        last = slice(snapshots.first_pair[-2], None)
        table[snapshots.pair[last]] = snapshots.log_policy[last]
        return table.reshape(self.mdp.shape)

    def eta_at(self, snapshot: int) -> Floats:
        """The step sizes as a column: one entry, or one per state."""
        first = self.trace.snapshots.first_state
        etas = self.trace.snapshots.eta[first[:-1][snapshot] : first[1:][snapshot]]
        return etas[:, None] if len(etas) == self.mdp.shape[0] else etas[:1, None]

    def rounding(self, log_size: Floats | float) -> Floats:
        """The relative error to allow in a quantity with this logarithm."""
        return 1e-9 + 1e-12 / (1 - self.mdp.gamma) + 1e-14 * np.abs(log_size)


def scientific(log_value: float) -> str:
    """exp(log_value) in scientific notation, however far beyond a float's range."""
    if abs(log_value) < 700 or not np.isfinite(log_value):
        return f"{np.exp(log_value):.3g}"
    exponent, fraction = divmod(log_value / np.log(10), 1)
    return f"{10**fraction:.3g}e{exponent:+.0f}"
