"""Assumptions I to III, and the slope c = ϕ′(0)/ϕ(0) through which a ϕ acts near the optimum."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from phibench.model.methods.phi import Function, Phi
from phibench.theory.domain import Violation, domain_of

_STEPS = 10.0 ** -np.arange(2, 200)
_RESOLVED = 1e-9  # the smallest change of log ϕ that rounding leaves good to 1e-6
_SETTLED = 2e-3  # how far two difference quotients may differ, relatively


@dataclass(frozen=True)
class Assumptions:
    limit: float  # L
    slope: float  # NaN if ϕ has none
    violations: tuple[Violation, ...]
    edge: Violation | None  # what sets L, where the scan found it

    def broken(self, *names: str) -> Violation | None:
        """A violation of one of these assumptions, if there is any."""
        return next((found for found in self.violations if found.assumption in names), None)


def assumptions_of(phi: Phi) -> Assumptions:
    """Test (I) strictly increasing, (II) positive and (III) differentiable around 0."""
    phi = phi.frozen()
    domain, slope = domain_of(phi), _known_slope(phi.f, phi.given_log)
    if isinstance(slope, Violation):
        return Assumptions(domain.limit, np.nan, (*domain.violations, slope), domain.edge)
    return Assumptions(domain.limit, slope, domain.violations, domain.edge)


@lru_cache(maxsize=256)
def _known_slope(f: Function, log: Function | None) -> float | Violation:
    phi = Phi(f, log=log)
    return _slope(phi) if np.isfinite(phi.log(0.0)) else np.nan


def _slope(phi: Phi) -> float | Violation:
    """Follow each side's difference quotients towards 0, as far as rounding allows."""
    at_zero = phi.log(0.0)
    sides = []
    for sign in (-1, 1):
        change = phi.log(sign * _STEPS) - at_zero
        resolved = np.flatnonzero(np.abs(change) >= _RESOLVED * (1 + abs(at_zero)))
        last = max(resolved.max(initial=0), 1)
        coarse, fine = change[last - 1 : last + 1] / (sign * _STEPS[last - 1 : last + 1])
        if not abs(fine) <= abs(coarse) * (1 + _SETTLED) + _RESOLVED:
            reason = f"ϕ′/ϕ has no bound; it is {fine:.3g} over a step of {_STEPS[last]:g}"
            return Violation("III", 0.0, reason)
        vanishes = abs(fine) < abs(coarse) * (1 - _SETTLED) or not len(resolved)
        sides.append(0.0 if vanishes else fine)
    left, right = sides
    if abs(left - right) > _SETTLED * max(abs(left), abs(right)):
        return Violation("III", 0.0, f"ϕ′/ϕ is {left:.4g} on the left and {right:.4g} on the right")
    if right == 0:
        return 0.0
    # A central difference, where rounding and curvature balance, has five more digits.
    step = 1e-5 / abs(right)
    central = (phi.log(step) - phi.log(-step)) / (2 * step)
    rough = (left + right) / 2
    return float(f"{central:.8g}" if abs(central / rough - 1) < 1e-5 else f"{rough:.5g}")
