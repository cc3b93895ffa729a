"""The radius L on which ϕ is positive and increasing: assumptions I and II, tested numerically."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.methods.phi import Function, Phi
from phibench.model.methods.vectorise import RADII

LEAST_RADIUS = 1e-6
NOISE = 1e-9  # changes of log ϕ below this may be rounding


@dataclass(frozen=True)
class Violation:
    assumption: str  # "I", "II" or "III"
    t: float
    reason: str

    def __str__(self) -> str:
        return f"assumption {self.assumption} fails at t = {self.t:.6g}: {self.reason}"


@dataclass(frozen=True)
class Domain:
    limit: float  # L; a run ends when some |ηA| reaches it
    violations: tuple[Violation, ...] = ()  # inside (−L, L): the theorems then do not apply
    edge: Violation | None = None  # what ends the domain, where L was found by the scan


def domain_of(phi: Phi) -> Domain:
    """Scan ϕ outwards from 0. Rounding, overflow and underflow are no violations."""
    phi = phi.frozen()
    return _domain(phi.f, phi.limit, phi.given_log)


@lru_cache(maxsize=256)
def _domain(f: Function, limit: float | None, log: Function | None) -> Domain:
    return _scan(Phi(f, limit, log))


def _scan(phi: Phi) -> Domain:
    stated = np.inf if phi.limit is None else phi.limit
    if not np.isfinite(phi.log(0.0)):
        return Domain(stated, (Violation("II", 0.0, f"ϕ = {phi(0.0):.6g}"),))
    radii = RADII[stated * (1 - 1e-6) > RADII]
    ends = [end for sign in (-1, 1) if (end := _first_violation(phi, sign, radii))]
    if not ends:
        return Domain(stated)
    radius, violation = min(ends, key=lambda end: end[0])
    if phi.limit is None and radius >= LEAST_RADIUS:
        return Domain(radius, edge=violation)
    return Domain(stated, (violation,))


def _first_violation(phi: Phi, sign: int, radii: Floats) -> tuple[float, Violation] | None:
    """The radius up to which one side is sound, and a point beyond it that is not."""
    height = _heights(phi, sign, radii)
    finite = len(height) if np.isfinite(height).all() else int(np.isfinite(height).argmin())
    sound, peak = height[:finite], np.maximum.accumulate(height[:finite])
    noise = NOISE * (1 + np.abs(sound))
    if (fallen := sound < peak - noise).any():
        at = int(fallen.argmax())
        radius = _zoom(phi, sign, radii, int(sound[:at].argmax()))
        return radius, _turn(phi, sign * radius, sign * radii[at])
    # Saturation fades into rounding; a level stretch next to a real rise is no rounding.
    rise = np.diff(sound)
    near_rise = np.convolve(rise > 1e3 * noise[1:], np.ones(5))[2:-2] > 0 if len(rise) else rise
    level = (rise == 0) & (near_rise > 0) & (sound[1:] * sign > sign * sound[0] - 25)
    if level.any() or (finite == len(height) and not rise.any()):
        at = int(level.argmax()) if level.any() else len(rise) - 1
        radius = 0.0 if sound[at] == sound[0] else _zoom(phi, sign, radii, at)
        return radius, Violation("I", sign * radii[at + 1], "ϕ is constant there")
    if finite == len(height):
        return None
    radius, t = _zoom(phi, sign, radii, finite - 1), sign * radii[finite]
    if phi.is_out_of_range(t) or _has_faded(phi, sign * radius):
        return None
    return radius, Violation("II", t, f"ϕ = {phi(t):.6g}")


def _heights(phi: Phi, sign: int, radii: Floats) -> Floats:
    """What must rise on the way out from 0."""
    return sign * phi.log(sign * radii)


def _zoom(phi: Phi, sign: int, radii: Floats, at: int) -> float:
    """The radius near `radii[at]` at which the height stops rising, or being finite."""
    for _ in range(10):
        radii = np.linspace(radii[max(at - 1, 0)], radii[min(at + 1, len(radii) - 1)], 65)
        height = _heights(phi, sign, radii)
        at = int(np.where(np.isfinite(height).cumprod(), height, -np.inf).argmax())
    return float(f"{radii[at]:.12g}")


def _turn(phi: Phi, extreme: float, t: float) -> Violation:
    reason = f"ϕ = {phi(t):.10g} there, and {phi(extreme):.10g} at t = {extreme + 0:.6g}"
    if extreme < 0 and abs(phi(extreme)) < 1e-20 * phi(0.0):
        return Violation("II", extreme, "ϕ = 0")
    return Violation("I", t, reason)


def _has_faded(phi: Phi, t: float) -> bool:
    """Whether ϕ reaches 0 just beyond t in steps of rounding, as 1 + tanh does, and has no root."""
    inside = phi.log(t * np.array([1 - 1e-6, 1 - 2e-6]))
    return bool(inside[0] == inside[1] and inside[0] < phi.log(0.0) - 30)
