"""`inspect` in the terminal."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from phibench.cli.terminal import say, show_table
from phibench.engine.ending import safe_step
from phibench.engine.optimum.solution import optimum_of
from phibench.engine.rule import Rule
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm
from phibench.model.runs.stop import Stop
from phibench.registry.catalogue import Registry
from phibench.suite.shorthand import environment_table
from phibench.theory.forecast import forecast_steps

MOST_STATES = 25
ETAS, LOG10_GAPS = (0.1, 1.0, 10.0), (-8, -16, -100)


def inspect_env(text: str, seed: int, plugins: Iterable[Path], values: dict[str, Any]) -> None:
    registry = Registry(path.resolve() for path in plugins)
    table = environment_table(text, registry) | values
    entry = registry.find("environment", table.pop("name"))
    mdp = entry.build(entry.checked(table, Path.cwd()), seed)
    _describe(mdp)
    if not np.isnan(optimum_of(mdp).delta):
        _forecast(mdp, registry.find("algorithm", "npg").build({}))


def _forecast(mdp: MDP, npg: Algorithm) -> None:
    stops = [Stop.at(log10_gap=gap) for gap in LOG10_GAPS]
    steps = np.array(
        [[forecast_steps(mdp, Rule(npg, eta), stop) for stop in stops] for eta in ETAS]
    )
    if np.isnan(steps).all():
        say("Its iterations are not predicted: on this model that would take as long as a run.")
        return
    say("Iterations of NPG from the uniform policy; for another ϕ, read η as cη:")
    rows = ([f"{eta:g}", *map(_counted, row)] for eta, row in zip(ETAS, steps, strict=True))
    columns = ["η", *(f"to 1e{gap}" for gap in LOG10_GAPS)]
    show_table(columns, rows, right=columns)


def _counted(steps: float) -> str:
    return "unknown" if np.isnan(steps) else "over 1e15" if np.isinf(steps) else f"{steps:,.0f}"


def _describe(mdp: MDP) -> None:
    optimum, (states, actions), rows = optimum_of(mdp), mdp.shape, mdp.transitions
    entries = f"{rows.nnz:,} transitions (sparse)" if sparse.issparse(rows) else "dense"
    rewards = mdp.r[mdp.available]
    say(f"{states:,} states, {actions:,} actions, {len(rewards):,} available pairs, {entries}")
    say(f"γ = {mdp.gamma:.12g}, rewards from {rewards.min():.6g} to {rewards.max():.6g}")
    say(f"V*(μ) = {mdp.mu @ optimum.value:.12g}, with μ > 0 in {np.count_nonzero(mdp.mu):,} states")
    say(
        "Every action is optimal: there is no Δ"
        if np.isnan(optimum.delta)
        else f"Δ = {optimum.delta:.10g}"
    )
    say(f"Ties: {optimum.tied.any(axis=1).sum():,} states have several optimal actions")
    if mdp.gamma < 1:
        say(f"A step η < {safe_step(mdp, 1.0):.4g}·L stays in the domain of a ϕ with radius L")
    for note in (*mdp.notes, *optimum.notes(mdp)):
        say(note, "yellow")
    best = (
        ", ".join(str(mdp.actions[a]) for a in np.flatnonzero(row)[:8]) for row in optimum.optimal
    )
    values = (f"{value + 0:.10g}" for value in optimum.value[:MOST_STATES])
    heading = "State" + f" (the first {MOST_STATES})" * (states > MOST_STATES)
    show_table(
        [heading, "V*", "Optimal actions"], zip(mdp.states, values, best, strict=False), ["V*"]
    )
