"""One run, with no suite and no files."""

import math
from numbers import Real
from pathlib import Path
from typing import Any

from phibench.engine.driver import iterate_policy
from phibench.model.errors import InputError, require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm
from phibench.model.methods.estimator import Estimator
from phibench.model.methods.phi import Phi
from phibench.model.methods.schedule import CONSTANT, Schedule
from phibench.model.runs.stop import Stop
from phibench.model.runs.trace import Trace
from phibench.registry.catalogue import installed
from phibench.registry.entry import KINDS
from phibench.suite.shorthand import build_named, build_phi
from phibench.tabular.start import initial_policy_of, with_start


def solve(
    mdp: MDP | str,
    method: Phi | Algorithm | str,
    eta: float = 1.0,
    *,
    gap: float | None = None,
    log10_gap: float | None = None,
    steps: int | None = None,
    schedule: Schedule | str = CONSTANT,
    estimator: Estimator | str | None = None,
    mu: Any = None,
    initial_policy: Any = None,
    seed: int = 0,
    repeat: int = 0,
    shrink: bool = True,
) -> Trace:
    """Update the policy under exact evaluation until the gap or the steps are reached.

    Names and calls stand for registered things: solve("grid_world", "poly(p=4)", 0.1, gap=1e-16).
    `method` may also be a formula in t, or a plain function that is taken as ϕ.
    """
    require(isinstance(eta, Real) and 0 < eta < math.inf, f"eta must be positive, not {eta!r}.")
    stop = Stop.at(gap, log10_gap, steps)
    model = with_start(_resolved(mdp, "environment", seed), mu, seed)
    return iterate_policy(
        model,
        _algorithm(method),
        eta,
        stop,
        _resolved(schedule, "schedule", seed),
        initial_policy_of(model, initial_policy, seed),
        estimator=_resolved(estimator, "estimator", seed) if estimator else None,
        noise_seed=(seed, repeat),
        shrinking=shrink,
    )


def environment(name: str, /, seed: int = 0, **parameters: Any) -> MDP:
    """A registered environment: environment("garnet", states=1000, seed=3)."""
    entry = installed().find("environment", name)
    return entry.build(entry.checked(parameters, Path.cwd()), seed)


def _resolved(given: Any, kind: str, seed: int) -> Any:
    if isinstance(given, str):
        return build_named(given, kind, installed(), seed)
    wanted = KINDS[kind].product
    require(
        isinstance(given, wanted),
        f"give the {kind} as {wanted.__name__} or by name, not {given!r:.60}.",
    )
    return given


def _algorithm(method: Any) -> Algorithm:
    if isinstance(method, str):
        is_algorithm = installed().has("algorithm", method.partition("(")[0].strip())
        method = (
            build_named(method, "algorithm", installed())
            if is_algorithm
            else build_phi(method, installed())
        )
    if isinstance(method, Algorithm):
        return method
    if not callable(method):
        raise InputError(f"the method must be a Phi, an Algorithm or a name, not {method!r:.60}.")
    return Algorithm.from_phi(method if isinstance(method, Phi) else Phi(method))
