"""Linear convergence, local (Theorem 3.2) and global (Theorem 3.6)."""

from dataclasses import dataclass

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.runs.outcome import Verdict
from phibench.theory.evidence import Evidence, Judgement, scientific
from phibench.theory.one_step import log_contraction, log_rho_1

_SHARES_OF_DELTA = 2.0 ** -np.arange(2, 60)


@dataclass(frozen=True)
class Region:
    """An ε with ρ₁(ε) < 1, and the first recorded step T at which ‖e‖∞ ≤ ε."""

    epsilon: float
    log_rho: float
    row: int | None  # of T in the trace; None if the run never got there


@dataclass(frozen=True)
class Bounds:
    """log of the bounds on ‖e‖∞, for each row of the trace."""

    region: Region
    local: Floats  # NaN before T
    overall: Floats
    log_kappa: float


def local_region(run: Evidence) -> Region | None:
    """The largest ε at which ρ₁, for every step size of the run, has half its limiting log."""
    least, most = run.trace.eta_range
    etas = np.geomspace(least, most, 1 if least == most else 33)[:, None]
    if not most * run.delta < run.assumptions.limit:
        return None
    errors = np.append(run.delta * _SHARES_OF_DELTA, 0.0)
    log_rho = log_rho_1(run, etas, run.delta, errors).max(axis=0)
    if not log_rho[-1] < 0:
        return None
    at = int((log_rho <= log_rho[-1] / 2).argmax())
    inside = np.flatnonzero(run.log_sup_gap <= np.log(errors[at]))
    return Region(float(errors[at]), float(log_rho[at]), int(inside[0]) if len(inside) else None)


def linear_bounds(run: Evidence) -> Bounds | Judgement:
    """Equation (11), which is Theorem 3.2 for rewards of any scale, and Theorem 3.6."""
    region = local_region(run)
    if region is None:
        return Verdict.INCONCLUSIVE, "No ε gives ρ₁ < 1 inside ϕ's domain. Use another step size."
    if region.row is None:
        return Verdict.INCONCLUSIVE, (
            f"ρ₁ < 1 needs ‖e‖∞ ≤ ε = {region.epsilon:.3g}, which the run did not reach. "
            f"A gap of {region.epsilon * run.mdp.mu.min():.1e} would do."
        )
    step, start = run.trace.step, run.trace.step[region.row]
    local = run.log_sup_gap[region.row] + _log_constant(run) + (step - start) * region.log_rho
    log_kappa = log_contraction(run)[run.updates.step <= start].max(initial=-np.inf)
    overall = run.log_sup_gap[0] + _log_constant(run) + step * max(log_kappa, region.log_rho)
    return Bounds(region, np.where(step >= start, local, np.nan), overall, log_kappa)


def local_linear(run: Evidence) -> Judgement:
    """‖e_k‖∞ ≤ ρ₁^(k − T)·‖e_T‖∞ / ((1 − γ)·min μ²), from T(ε) on (Theorem 3.2)."""
    bounds = run.once(linear_bounds)
    if not isinstance(bounds, Bounds):
        return bounds
    region, step = bounds.region, run.trace.step
    terms = f"ε = {region.epsilon:.3g}, T(ε) ≤ {step[region.row]:,}, log ρ₁ = {region.log_rho:.3g}"
    if (at := _first_above(run, bounds.local)) is not None:
        return Verdict.FAIL, f"‖e‖∞ exceeds the bound at step {step[at]:,} ({terms})."
    if region.row == len(step) - 1:
        return Verdict.INCONCLUSIVE, f"The run ends at T(ε) ({terms}). Run to a smaller gap."
    return Verdict.PASS, f"Holds with {terms}; {_slack(run, bounds.local)}."


def global_linear(run: Evidence) -> Judgement:
    """‖e_k‖∞ ≤ max(κ, ρ₁)^k·‖e_0‖∞ / ((1 − γ)·min μ²) (Theorem 3.6)."""
    bounds = run.once(linear_bounds)
    if not isinstance(bounds, Bounds):
        return bounds
    step, start = run.trace.step, run.trace.step[bounds.region.row]
    kappa = f"log κ = {bounds.log_kappa + 0:.3g}"
    if (at := _first_above(run, bounds.overall)) is None:
        return Verdict.PASS, f"Holds with {kappa}; {_slack(run, bounds.overall)}."
    # A κ from the recorded steps alone is too small, but no κ is above 1.
    is_exact = np.count_nonzero(run.updates.step < start) == start
    if is_exact or _first_above(run, run.log_sup_gap[:1] + _log_constant(run)) is not None:
        return Verdict.FAIL, f"‖e‖∞ exceeds the bound at step {step[at]:,} ({kappa})."
    return Verdict.INCONCLUSIVE, (
        f"Exceeded at step {step[at]:,} with {kappa}, which is taken from recorded steps only and "
        "may be too small. A larger step reaches T(ε) while every step is still recorded."
    )


def _log_constant(run: Evidence) -> float:
    return -np.log1p(-run.mdp.gamma) - 2 * np.log(run.mdp.mu.min())


def _first_above(run: Evidence, log_bound: Floats) -> int | None:
    above = run.log_sup_gap > log_bound + run.rounding(run.log_sup_gap)
    return int(above.argmax()) if above.any() else None


def _slack(run: Evidence, log_bound: Floats) -> str:
    least = np.fmin.reduce(log_bound - run.log_sup_gap)
    return f"at its tightest the bound is {scientific(least)} times ‖e‖∞"
