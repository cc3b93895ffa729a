"""One run, with no suite and no files."""

import math
from numbers import Real
from pathlib import Path
from typing import Any

from phibench.engine.rule import Rule
from phibench.model.errors import InputError, require
from phibench.model.mdps.mdp import MDP, as_mdp
from phibench.model.methods.algorithm import Algorithm
from phibench.model.methods.estimator import Estimator
from phibench.model.methods.phi import Phi
from phibench.model.methods.schedule import CONSTANT, Schedule
from phibench.model.runs.progress import Progress
from phibench.model.runs.stop import Stop
from phibench.model.runs.trace import Trace
from phibench.registry.catalogue import installed
from phibench.registry.entry import KINDS
from phibench.suite.shorthand import build_named, build_phi
from phibench.tabular.start import initial_policy_of, with_start
from phibench.theory.evidence import observe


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
    leap: bool = True,
) -> Trace:
    """Update the policy under exact evaluation until the gap or the steps are reached.

    >>> solve("grid_world", "poly(p=4)", 0.1, gap=1e-16).status
    <Status.CONVERGED: 'converged'>

    Args:
        mdp: A model, or the name or call of a registered one.
        method: A Phi, an Algorithm, the name or call of either, a formula in t, or a function of t.
        eta: The step size.
        gap: End at the first step whose gap is at most this.
        log10_gap: The same as a power of ten, for gaps below 1e-308.
        steps: End after this many updates. Without it, after 10 million evaluations or 1e15 steps.
        schedule: What multiplies η, as an object or by name.
        estimator: What the update sees in place of the exact advantage.
        mu: "uniform", "random" or S numbers, in place of the model's own start distribution.
        initial_policy: "uniform", "random", one row for all states, or S rows.
        seed: Of whatever is random: a named model, the start, and the method's own draws.
        repeat: Gives the method other random numbers, on the same model and start.
        leap: With False, every step is made.
    """
    require(isinstance(eta, Real) and 0 < eta < math.inf, f"eta must be positive, not {eta!r}.")
    stop = Stop.at(gap, log10_gap, steps)
    model = with_start(_resolved(mdp, "environment", seed), mu, seed)
    rule = Rule(
        _algorithm(method, seed),
        eta,
        _resolved(schedule, "schedule", seed),
        _resolved(estimator, "estimator", seed) if estimator else None,
    )
    policy, progress = initial_policy_of(model, initial_policy, seed), Progress("phibench")
    options = {"seed": seed, "repeat": repeat, "leap": leap, "on_progress": progress}
    return observe(model, rule, stop, policy, **options).trace


def environment(name: str, /, seed: int = 0, **parameters: Any) -> MDP:
    """A registered environment: environment("garnet", states=1000, seed=3)."""
    entry = installed().find("environment", name)
    return entry.build(entry.checked(parameters, Path.cwd()), seed)


def _resolved(given: Any, kind: str, seed: int) -> Any:
    if isinstance(given, str):
        return build_named(given, kind, installed(), seed)
    if kind == "environment":
        return as_mdp(given)
    wanted = KINDS[kind].product
    require(
        isinstance(given, wanted),
        f"give the {kind} as {wanted.__name__} or by name, not {given!r:.60}.",
    )
    return given


def _algorithm(method: Any, seed: int = 0) -> Algorithm:
    if isinstance(method, str):
        is_algorithm = installed().has("algorithm", method.partition("(")[0].strip())
        method = (
            build_named(method, "algorithm", installed(), seed)
            if is_algorithm
            else build_phi(method, installed())
        )
    if isinstance(method, Algorithm):
        return method
    if not callable(method):
        raise InputError(f"the method must be a Phi, an Algorithm or a name, not {method!r:.60}.")
    return Algorithm.from_phi(method if isinstance(method, Phi) else Phi(method))
