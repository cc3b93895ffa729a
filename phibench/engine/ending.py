"""From the loop's last signal to a status, and a message that says what to do about it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from phibench.engine.domain import is_out_of_range
from phibench.engine.loop.workspace import Cursor, Signal, Work
from phibench.engine.problem import Problem
from phibench.engine.rule import Rule
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.phi import Phi
from phibench.model.runs.stop import Status


def ending(
    signal: Signal, mdp: MDP, rule: Rule, problem: Problem, work: Work, cursor: Cursor
) -> tuple[Status, str]:
    when, state = f"At step {cursor['step']:,}", mdp.states[cursor["culprit"]]
    if signal in (Signal.CONVERGED, Signal.OUT_OF_STEPS):
        if cursor["gap"] == 0 and _reaches_regret(problem, work):
            return Status.NONFINITE, f"{when} the gap underflowed: μ hardly reaches any regret."
        return (Status.CONVERGED if signal == Signal.CONVERGED else Status.MAX_STEPS), ""
    if signal == Signal.BAD_STEP_SIZE:
        eta = work.eta[cursor["culprit"]]
        if eta == np.inf:
            return Status.NONFINITE, f"{when} the step size overflowed."
        return Status.NONFINITE, f"{when} the schedule made the step size {eta:g} in state {state}."
    if signal == Signal.BAD_POLICY:
        row = work.scratch.reshape(mdp.shape)[cursor["culprit"]]
        what = "NaN or +inf" if not (row < np.inf).all() else "probability 0 to every action"
        return Status.NONFINITE, f"{when} the update gave {what} in state {state}."
    if signal == Signal.BAD_ESTIMATE:
        return Status.NONFINITE, f"{when} the estimator gave a NaN or infinite advantage."
    assert rule.phi is not None
    if signal == Signal.BAD_PHI:
        return _bad_phi(when, rule.phi, work)
    at = np.abs(work.argument).argmax()
    if not np.isfinite(work.argument[at]):
        return Status.NONFINITE, f"{when} ηA overflowed."
    safe = safe_step(mdp, rule.settings.limit)
    remedy = (
        "Noise can leave it at any η"
        if rule.settings.estimate
        else f"A constant η below {safe:.3g} always stays inside"
    )
    return Status.LEFT_DOMAIN, (
        f"{when} ηA = {work.argument[at]:.4g} at {mdp.name_of(work.pair[at])} left ϕ's domain, "
        f"|t| < {rule.settings.limit:.4g}. {remedy}."
    )


def safe_step(mdp: MDP, limit: float) -> float:
    """L(1 − γ)/(max r − min r): no constant step below this can leave the domain."""
    span = np.ptp(mdp.r[mdp.available])
    return limit * (1 - mdp.gamma) / span if span else np.inf


def _bad_phi(when: str, phi: Phi, work: Work) -> tuple[Status, str]:
    log_phi = phi.log(work.argument)
    lowest = -np.inf if phi.given_log else np.log(np.finfo(float).tiny)
    bad = ~((log_phi > lowest) & (log_phi < np.inf))
    if not bad.any():
        return Status.NONFINITE, f"{when} the log of a probability overflowed."
    t = work.argument[bad.argmax()]
    if phi.given_log and is_out_of_range(phi, t):
        return Status.NONFINITE, f"{when} log ϕ({t:.6g}) overflowed. Use a smaller step."
    if is_out_of_range(phi, t) or (phi(t) == 0 and phi(0.0) > 0):
        return Status.NONFINITE, (
            f"{when} ϕ({t:.6g}) overflowed, underflowed or was lost to rounding. "
            "Supply its logarithm, Phi(f, log=...), or use a smaller step."
        )
    return Status.LEFT_DOMAIN, f"{when} ϕ({t:.6g}) = {phi(t):.4g}, and ϕ must be positive."


def _reaches_regret(problem: Problem, work: Work) -> bool:
    """Whether the policy can take μ to a non-optimal action, so that the gap is not truly 0."""
    taken = work.log_policy > -np.inf
    owner = np.repeat(np.arange(problem.states), np.diff(problem.first))[taken]
    regretful = owner[problem.regret[taken] > 0]
    if not len(regretful):
        return False
    pair, successor = (problem.discount * problem.rows[taken]).nonzero()
    edges = np.ones(len(pair)), (owner[pair].astype(np.int32), successor.astype(np.int32))
    graph = sparse.csr_array(edges, shape=(problem.states,) * 2)
    distance = dijkstra(graph, indices=np.flatnonzero(problem.mu), min_only=True)
    return bool(np.isfinite(distance[regretful]).any())
