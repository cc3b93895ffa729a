"""An algorithm with its step sizes, made ready for the loop."""

from dataclasses import dataclass

import numpy as np

from phibench.engine.domain import domain_of
from phibench.engine.loop.workspace import Settings
from phibench.engine.plugged.compile import (
    Compiled,
    compile_estimate,
    compile_phi,
    compile_schedule,
    compile_update,
)
from phibench.engine.plugged.introspect import fields_read
from phibench.engine.plugged.noise import Noise
from phibench.model.arrays import Floats
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm
from phibench.model.methods.phi import Phi
from phibench.model.methods.schedule import CONSTANT, Schedule
from phibench.model.runs.stop import Stop


@dataclass(frozen=True)
class Rule:
    settings: Settings
    phi: Phi | None
    functions: dict[str, Compiled]  # by role, in the order in which the loop calls them
    memory: Floats
    may_shrink: bool

    @property
    def remark(self) -> str:
        """Which of the user's functions run in Python, if any."""
        slow = [role for role, function in self.functions.items() if not function.native]
        if not slow:
            return ""
        return (
            f"numba cannot compile the {' or the '.join(slow)}, which ran in Python, more slowly."
        )


def rule_for(
    mdp: MDP, algorithm: Algorithm, schedule: Schedule, eta: float, stop: Stop, noise: Noise | None
) -> Rule:
    phi, scheduled = algorithm.phi, schedule is not CONSTANT
    memory = np.array(algorithm.init(mdp) if algorithm.init else [], dtype=float, order="C")
    functions: dict[str, Compiled] = {}
    fields = fields_read(schedule.f)
    if noise:
        functions["estimate"] = compile_estimate(noise.estimate, noise.shape, memory)
        fields |= fields_read(noise.estimate)
    if scheduled:
        functions["schedule"] = compile_schedule(schedule.f, memory)
    per_state = scheduled and not functions["schedule"].scalar
    if phi is None:
        functions["update"] = compile_update(algorithm.update, per_state, memory)
        fields |= fields_read(algorithm.update)
        limit, may_shrink = np.inf, False
    else:
        functions["phi"] = compile_phi(phi.given_log or phi.f)
        domain = domain_of(phi)
        limit = domain.limit
        # A varying step could carry a dropped pair out of a finite domain unseen.
        uniform = not per_state and fields <= {"step", "gamma"} and limit == np.inf
        may_shrink = not domain.violations and not noise and (uniform or not scheduled)
    addresses = {role: function.address for role, function in functions.items()}
    at_zero = float(phi.log(0.0)) if phi else 0.0
    settings = Settings(
        eta=float(eta),
        last_step=stop.steps,
        log_target=np.nan if stop.log10_gap is None else stop.log10_gap * float(np.log(10)),
        phi=addresses.get("phi", 0),
        update=addresses.get("update", 0),
        schedule=addresses.get("schedule", 0),
        estimate=addresses.get("estimate", 0),
        phi_is_log=phi is not None and phi.given_log is not None,
        limit=float(limit),
        log_phi_at_zero=at_zero if np.isfinite(at_zero) else 0.0,
        needs_value="value" in fields,
        needs_visitation="visitation" in fields,
    )
    return Rule(settings, phi, functions, memory.ravel(), may_shrink)
