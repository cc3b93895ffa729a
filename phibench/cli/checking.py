"""`check` in the terminal."""

import math
from collections.abc import Iterable
from pathlib import Path

from phibench.cli.terminal import say
from phibench.model.errors import located
from phibench.model.methods.vectorise import SCANNED_TO
from phibench.registry.catalogue import Registry
from phibench.suite.shorthand import build_phi
from phibench.theory.assumptions import assumptions_of

_ASSUMPTIONS = {"I": "strictly increasing", "II": "positive", "III": "differentiable around 0"}


def check_phi(text: str, plugins: Iterable[Path]) -> int:
    """Return the exit status."""
    registry = Registry(path.resolve() for path in plugins)
    with located(repr(text)):
        phi = build_phi(text, registry)
    found = assumptions_of(phi)
    say(f"{text} is {'not ' * bool(found.violations)}a valid ϕ.", "bold")
    for name, meaning in _ASSUMPTIONS.items():
        if violation := found.broken(name):
            say(f"  {name:<3} {meaning}: fails at t = {violation.t:.6g}; {violation.reason}", "red")
        else:
            say(f"  {name:<3} {meaning}: {'holds' if phi(0.0) > 0 else 'not tested'}")
    if found.broken("I", "II"):
        return 1
    if found.limit == math.inf:
        say(f"L = ∞ (tested for |t| up to {SCANNED_TO:g})")
    else:
        say(f"L = {found.limit:.6g}" + (f" (beyond it, {found.edge})" if found.edge else ""))
    if not math.isnan(found.slope):
        say(f"Slope c = ϕ′(0)/ϕ(0) = {found.slope:.6g}")
    if found.limit == math.inf:
        say("Safe step size: any η")
    else:
        say(
            f"Safe step size: η < {found.limit:.6g}·(1 − γ)/(max r − min r), which is "
            f"{found.limit / 10:.6g} for γ = 0.9 and rewards in [0, 1]"
        )
    return 1 if found.violations else 0
