"""The statements about limits. A finite run can show that it is close, or that it cannot be."""

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.runs.outcome import Verdict
from phibench.theory.evidence import Evidence, Judgement, scientific
from phibench.theory.one_step import log_rho_1, log_rho_2

CLOSE = 1e-4
SAME_REGRET = 1e-9  # relatively


def global_convergence(run: Evidence) -> Judgement:
    """V^k → V*, in every state (Theorem 3.1)."""
    error = run.log_sup_gap[-1]
    possible = run.last_log_policy > -np.inf
    trapped = ~(possible & run.optimum.optimal).any(axis=1)
    if trapped.any():
        state = run.mdp.states[int(trapped.argmax())]
        return Verdict.FAIL, f"State {state} has lost all its optimal actions, for good."
    if error == -np.inf or error <= np.log(CLOSE * run.delta):
        return Verdict.PASS, f"‖e‖∞ has fallen to {scientific(error)}, far below Δ."
    return Verdict.INCONCLUSIVE, (
        f"‖e‖∞ is still {scientific(error)}. Run until it is below {CLOSE * run.delta:.1e}."
    )


def policy_convergence(run: Evidence) -> Judgement:
    """π^k converges (Theorem 3.3): it moves no further than Lemma B.2, summed, allows."""
    trace, delta, states = run.trace, run.delta, run.mdp.shape[0]
    error, (least_eta, most_eta) = np.exp(run.log_sup_gap), trace.eta_range
    per_step = np.where(error < delta / 2, _most_movement(run, most_eta, error), np.inf)
    # ‖e‖∞ never rises, so a row's value bounds the steps up to the next row.
    to_come = np.cumsum((per_step * np.diff(trace.step, append=trace.step[-1]))[::-1])[::-1]
    rounding = 1e-12 + 1e-15 * trace.steps
    allowed = 2 * states * (np.expm1(to_come) + error / delta + rounding)
    if (strays := trace.policy_distance > allowed).any():
        at = strays.argmax()
        return Verdict.FAIL, (
            f"After step {trace.step[at]:,} the policy moves by {trace.policy_distance[at]:.3g}, "
            f"where at most {allowed[at]:.3g} is possible."
        )
    log_rate = run.phi.log(-least_eta * delta) - run.phi.log(0.0)
    remaining = per_step[-1] / -np.expm1(log_rate)
    if 0 <= remaining <= CLOSE:
        return Verdict.PASS, f"The policy has settled: about {remaining:.1e} of movement is left."
    return Verdict.INCONCLUSIVE, (
        f"The policy may still move by more than {CLOSE:g}. Run to a smaller gap."
    )


def _most_movement(run: Evidence, eta: float, error: Floats) -> Floats:
    """Of log π(a*) in one step."""
    return run.phi.log(eta * error) - run.phi.log(-eta * error) + 2 * error / run.delta


def concentration(run: Evidence) -> Judgement:
    """The non-optimal probability gathers on the actions with |A*| = Δ (Lemma D.1)."""
    regret, log_policy = run.optimum.regret, run.last_log_policy
    is_faster = regret > run.delta * (1 + SAME_REGRET)
    if culprit := _outlasting(run):
        return Verdict.FAIL, f"In the last recorded update, {culprit} gains on the slowest action."
    slowest = np.logaddexp.reduce(log_policy[(regret > 0) & ~is_faster])
    share = log_policy[is_faster].max(initial=-np.inf) - slowest
    if share <= np.log(CLOSE):
        most = scientific(share) if share > -np.inf else "a negligible part"
        return (
            Verdict.PASS,
            f"No other action has more than {most} of the slowest ones' probability.",
        )
    return Verdict.INCONCLUSIVE, (
        f"Another action still has {scientific(share)} times the slowest ones' probability. "
        "Run to a smaller gap."
    )


def _outlasting(run: Evidence) -> str | None:
    """A pair that Lemma B.1 had lose ground to the slowest in the last update, and that did not."""
    updates = run.updates
    error, eta = np.exp(updates.log_sup_gap[-1:]), np.array(run.rule.eta)
    regret, log_ratio = run.optimum.regret, updates.log_ratio[:, -1].T
    if not error[0] < run.delta:
        return None
    must_lose = log_rho_1(run, eta, regret, error) < log_rho_2(run, eta, run.delta, error)
    slowest = log_ratio[regret == run.delta].min(initial=np.inf)
    gains = log_ratio > slowest + run.rounding(updates.next_log_policy[:, -1].T)
    broken = (regret > run.delta) & must_lose & gains
    return run.mdp.name_of(int(broken.argmax())) if broken.any() else None
