"""A run, with all that the checks need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from phibench.engine.driver import iterate_policy
from phibench.engine.linear.solver import visitation_of
from phibench.engine.optimum.solution import Optimum, optimum_of
from phibench.engine.rule import Rule
from phibench.model.arrays import Floats
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.phi import Phi
from phibench.model.methods.schedule import CONSTANT
from phibench.model.runs.outcome import Verdict
from phibench.model.runs.stop import Stop
from phibench.model.runs.trace import Trace
from phibench.theory.assumptions import Assumptions, assumptions_of
from phibench.theory.domain import domain_of
from phibench.theory.updates import Updates

Judgement = tuple[Verdict, str]
T = TypeVar("T")


@dataclass(frozen=True)
class Evidence:
    mdp: MDP
    rule: Rule
    trace: Trace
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
        assert self.rule.algorithm.phi is not None
        return self.rule.algorithm.phi

    @property
    def is_phi_update(self) -> bool:
        return self.rule.algorithm.phi is not None

    @property
    def is_exact(self) -> bool:
        """Whether the update saw the advantage itself, and no estimate."""
        return self.rule.estimator is None

    @property
    def is_constant(self) -> bool:
        return self.rule.schedule is CONSTANT

    @cached_property
    def log_sup_gap(self) -> Floats:
        """log ‖e‖∞, for each row of the trace."""
        return self.trace.log10_sup_gap * np.log(10)

    @cached_property
    def updates(self) -> Updates:
        return Updates(self.mdp, self.trace, self.rule.algorithm.phi)

    @cached_property
    def visitation(self) -> Floats:
        """w of the last policy."""
        return visitation_of(self.mdp, self.trace.policy)

    @property
    def last_log_policy(self) -> Floats:
        return self.trace.snapshots.log_policy[-1]

    def eta_at(self, snapshot: int) -> Floats:
        """The step sizes as a column."""
        return self.trace.snapshots.eta[snapshot][:, None]

    def rounding(self, log_size: Floats | float) -> Floats:
        """The relative error to allow in a quantity with this logarithm."""
        return 1e-9 + 1e-12 / (1 - self.mdp.gamma) + 1e-14 * np.abs(log_size)


def observe(
    mdp: MDP, rule: Rule, stop: Stop, initial_policy: Floats | None = None, **options: Any
) -> Evidence:
    """Make a run. `options` are those of `iterate_policy`."""
    rule = within_domain(rule)
    return Evidence(mdp, rule, iterate_policy(mdp, rule, stop, initial_policy, **options))


def within_domain(rule: Rule) -> Rule:
    """With any ϕ as it is now, and held to its domain."""
    if rule.algorithm.phi is None:
        return rule
    phi = rule.algorithm.phi.frozen()
    return replace(rule, algorithm=replace(rule.algorithm, phi=phi), radius=domain_of(phi).limit)


def scientific(log_value: float) -> str:
    """exp(log_value) in scientific notation, however far beyond a float's range."""
    if abs(log_value) < 700 or not np.isfinite(log_value):
        return f"{np.exp(log_value):.3g}"
    exponent, fraction = divmod(log_value / np.log(10), 1)
    return f"{10**fraction:.3g}e{exponent:+.0f}"
