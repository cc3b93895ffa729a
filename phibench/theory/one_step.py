"""The statements about a single update, checked at every recorded one."""

import numpy as np

from phibench.model.arrays import Bools, Floats
from phibench.model.runs.outcome import Verdict
from phibench.theory.evidence import Evidence, Judgement, scientific

UNDERFLOW = 1e-200  # of a scaled error, next to the largest


def ascent(run: Evidence) -> Judgement:
    """Σ π⁺A ≥ 0 and V⁺ ≥ V, in every state (Proposition 3.1)."""
    updates, allowed = run.updates, _allowance(run)
    broken = (updates.improvement < -allowed) | (updates.next_error > updates.error + allowed)
    if broken.any():
        return Verdict.FAIL, f"The value falls {_where(run, broken)}."
    return Verdict.PASS, f"No state's value falls {_scope(run)}."


def improvement_bound(run: Evidence) -> Judgement:
    """Σ π⁺A ≥ (1 − 1/(1 + π(greedy)·(Δ_ϕ − 1)))·max A, in every state (Lemma 3.2)."""
    updates = run.updates
    bound = updates.best_advantage / (1 + np.exp(-updates.log_d))
    broken = updates.improvement < bound - _allowance(run)
    if broken.any():
        return Verdict.FAIL, f"The improvement is below its bound {_where(run, broken)}."
    telling = bound > 1e3 * _allowance(run)
    least = (updates.improvement[telling] / bound[telling]).min(initial=np.inf)
    slack = (
        f"; at its tightest the improvement is {least:.3g} times the bound" if telling.any() else ""
    )
    return Verdict.PASS, f"Holds {_scope(run)}{slack}."


def log_contraction(run: Evidence) -> Floats:
    """log(1 − (1 − γ)·(1 − 1/(1 + D_t))) for each update: the factors of Theorem 3.5."""
    gamma = run.mdp.gamma
    return np.logaddexp(np.log(gamma), np.log1p(-gamma) - np.logaddexp(0, run.updates.least_log_d))


def dynamic_bound(run: Evidence) -> Judgement:
    """‖e⁺‖∞ ≤ ‖e‖∞ times the factor of D_t (Theorem 3.5)."""
    updates = run.updates
    excess = updates.next_log_sup_gap - updates.log_sup_gap - log_contraction(run)
    broken = excess > run.rounding(updates.next_log_sup_gap)
    if broken.any():
        step = updates.step[broken.argmax()]
        return Verdict.FAIL, f"At step {step:,} the error shrinks by less than the bound's factor."
    least = updates.least_log_d.min()
    smallest = scientific(least) if least > -np.inf else "below rounding"
    return Verdict.PASS, f"Holds {_scope(run)}; the smallest D_t is {smallest}."


def log_rho_1(run: Evidence, eta: Floats, delta: Floats | float, error: Floats) -> Floats:
    """log ρ₁(η, Δ_s, ε), the most that a non-optimal action keeps of its probability."""
    log_phi = run.phi.log
    return log_phi(-eta * (delta - error)) - log_phi(-eta * error) - np.log1p(-error / run.delta)


def log_rho_2(run: Evidence, eta: Floats, delta: Floats | float, error: Floats) -> Floats:
    """log ρ₂(η, Δ_s, ε), the least that a state's best non-optimal action keeps."""
    return run.phi.log(-eta * (delta + error)) - run.phi.log(eta * error)


def nonoptimal_ratio(run: Evidence) -> Judgement:
    """ρ₂ ≤ π⁺/π for the best non-optimal actions, and π⁺/π ≤ ρ₁ for all (Lemma B.1)."""
    updates = run.updates
    delta = np.where(updates.regret > 0, updates.regret, np.inf).min(axis=0)
    local, eta, error = _local(run, delta)
    own = np.broadcast_to(delta, local.shape)[local]
    upper = _spread(local, log_rho_1(run, eta, own, error))
    lower = _spread(local, log_rho_2(run, eta, own, error))
    lower = np.where(updates.regret == delta, lower, -np.inf)
    return _within(run, local, updates.regret > 0, lower, upper)


def optimal_ratio(run: Evidence) -> Judgement:
    """π⁺/π of an optimal action is within bounds that close on 1 (Lemma B.2)."""
    updates, delta, log_phi = run.updates, run.delta, run.phi.log
    local, eta, error = _local(run, delta)
    below, above = log_phi(-eta * error), log_phi(eta * error)
    rest = np.log(error / delta) + log_phi(-eta * (delta - error))
    lower = _spread(local, below - np.logaddexp(above, rest))
    upper = _spread(local, above - below - np.log1p(-error / delta))
    return _within(run, local, updates.regret == 0, lower, upper)


def _local(run: Evidence, delta: Floats | float) -> tuple[Bools, Floats, Floats]:
    """The states of updates with ε = ‖e‖∞ < Δ, whose bounds lie in ϕ's domain; their η and ε."""
    updates = run.updates
    error = np.broadcast_to(np.exp(updates.log_sup_gap)[:, None], updates.eta.shape)
    local = (error < run.delta) & (updates.eta * (delta + error) < run.assumptions.limit)
    return local, updates.eta[local], error[local]


def _spread(local: Bools, values: Floats) -> Floats:
    spread = np.full(local.shape, np.nan)
    spread[local] = values
    return spread


def _within(run: Evidence, local: Bools, pairs: Bools, lower: Floats, upper: Floats) -> Judgement:
    updates = run.updates
    if not local.any():
        return Verdict.INCONCLUSIVE, (
            f"The lemma starts once ‖e‖∞ < Δ = {run.delta:.3g}. Run to a smaller gap."
        )
    allowed = run.rounding(updates.next_log_policy)
    excess = np.fmax(updates.log_ratio - upper, lower - updates.log_ratio) - allowed
    broken = pairs & (excess > 0)
    if broken.any():
        suspects = np.flatnonzero(broken)[:1000]
        t = -(updates.eta * updates.regret).flat[suspects]
        broken.flat[suspects] = excess.flat[suspects] > _noise_of_phi(run, t)
    if broken.any():
        at = a, k, s = np.unravel_index(broken.argmax(), broken.shape)
        least, most = (np.broadcast_to(bound, broken.shape)[at] for bound in (lower, upper))
        return Verdict.FAIL, (
            f"At step {updates.step[k]:,}, {run.mdp.name_of(int(s * len(broken) + a))} has "
            f"log π⁺/π = {updates.log_ratio[at]:.6g}, outside [{least:.6g}, {most:.6g}]."
        )
    first = updates.step[local.any(axis=1).argmax()]
    return Verdict.PASS, f"Holds at each recorded update from step {first:,}, with ε = ‖e‖∞."


def _noise_of_phi(run: Evidence, t: Floats) -> Floats:
    """How far log ϕ jitters near t. One such as t + sqrt(1 + t²) loses digits far from 0."""
    nearby = run.phi.log(t[:, None] * (1 + 1e-9 * np.arange(-32, 32)))
    return 4 * np.abs(np.diff(nearby, 2)).max(axis=1)


def _allowance(run: Evidence) -> Floats:
    updates = run.updates
    largest = updates.error.max(axis=1, keepdims=True)
    return run.rounding(updates.log_scale) * updates.error + UNDERFLOW * np.maximum(largest, 1)


def _where(run: Evidence, states: Bools) -> str:
    k, s = np.unravel_index(states.argmax(), states.shape)
    return f"at step {run.updates.step[k]:,}, in state {run.mdp.states[int(s)]}"


def _scope(run: Evidence) -> str:
    return f"in {len(run.updates)} recorded updates"
