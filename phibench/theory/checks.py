"""Which statements apply to a run, and what each one says of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from phibench.model.runs.outcome import Check, Verdict
from phibench.model.runs.stop import Status
from phibench.theory import audit, limits, linear, one_step, rates
from phibench.theory.evidence import Evidence, Judgement

_CUT_SHORT = {Status.LEFT_DOMAIN: "left ϕ's domain", Status.NONFINITE: "left the range of floats"}

# A premise returns what is missing, or None.
Premise = Callable[[Evidence], str | None]


def _exact_advantages(run: Evidence) -> str | None:
    return None if run.is_exact else "It needs exact advantages, and these are estimated"


def _discounted(run: Evidence) -> str | None:
    return None if run.mdp.gamma < 1 else "It needs γ < 1"


def _sound_phi(run: Evidence) -> str | None:
    if not run.is_phi_update:
        return "The method is not a ϕ-update"
    violation = run.assumptions.broken("I", "II")
    return f"For this ϕ, {violation}" if violation else None


def _smooth_phi(run: Evidence) -> str | None:
    violation = run.assumptions.broken("III")
    return f"For this ϕ, {violation}" if violation else None


def _positive_start(run: Evidence) -> str | None:
    first = run.trace.snapshots.log_policy[0][run.mdp.available]
    return None if first.min() > -np.inf else "It needs π⁰ > 0, and the initial policy has zeros"


def _positive_mu(run: Evidence) -> str | None:
    return None if run.mdp.mu.all() else "It needs μ > 0, and μ has zeros"


def _positive_mu_for_a_rate(run: Evidence) -> str | None:
    """A slope is the same whatever μ is."""
    return _positive_mu(run) if run.once(rates.prediction_for).slope is None else None


def _has_delta(run: Evidence) -> str | None:
    return "Every action is optimal, so there is no Δ" if np.isnan(run.delta) else None


def _steps_stay_positive(run: Evidence) -> str | None:
    vanishing = run.rule.schedule.limit == 0 or run.trace.eta_range[0] == 0
    return "It needs inf η > 0, and the schedule reaches 0" if vanishing else None


def _steps_stay_finite(run: Evidence) -> str | None:
    is_unbounded = run.rule.schedule.limit == np.inf
    return "It needs sup η < ∞, and the schedule has no bound" if is_unbounded else None


def _constant_step(run: Evidence) -> str | None:
    return None if run.is_constant else "It needs a constant step size"


@dataclass(frozen=True)
class Statement:
    name: str
    check: Callable[[Evidence], Judgement]
    premises: tuple[Premise, ...]


_BASIC = _sound_phi, _positive_start
_LOCAL = *_BASIC, _has_delta
_BOUNDED = *_LOCAL, _steps_stay_positive, _steps_stay_finite
STATEMENTS = (
    Statement("ascent", one_step.ascent, (_sound_phi,)),
    Statement("global_convergence", limits.global_convergence, (*_BASIC, _steps_stay_positive)),
    Statement("local_linear", linear.local_linear, (*_BOUNDED, _positive_mu)),
    Statement("policy_convergence", limits.policy_convergence, (*_BOUNDED, _smooth_phi)),
    Statement("exact_rate", rates.exact_rate, (*_BOUNDED, _smooth_phi, _positive_mu)),
    Statement("improvement_bound", one_step.improvement_bound, _BASIC),
    Statement("dynamic_bound", one_step.dynamic_bound, _LOCAL),
    Statement("global_linear", linear.global_linear, (*_BOUNDED, _positive_mu)),
    Statement("nonoptimal_ratio", one_step.nonoptimal_ratio, _LOCAL),
    Statement("optimal_ratio", one_step.optimal_ratio, _LOCAL),
    Statement("concentration", limits.concentration, (*_LOCAL, _constant_step)),
)
OWN = Statement(
    "own_prediction", rates.own_prediction, (_has_delta, _constant_step, _positive_mu_for_a_rate)
)


def check_run(run: Evidence) -> list[Check]:
    """A verdict on each statement of the paper, and for a baseline on its own prediction."""
    statements = STATEMENTS if run.is_phi_update else (*STATEMENTS, OWN)
    with np.errstate(all="ignore"):
        checks = [Check(statement.name, *_judge(statement, run)) for statement in statements]
        return [Check("evaluation", *audit.evaluation(run)), *checks]


def _judge(statement: Statement, run: Evidence) -> Judgement:
    for premise in (_exact_advantages, _discounted, *statement.premises):
        if missing := premise(run):
            return Verdict.NOT_APPLICABLE, f"{missing}."
    if not run.trace.steps or (run.is_phi_update and not run.updates):
        return Verdict.INCONCLUSIVE, "No update was made. Run further, or use a smaller step."
    verdict, detail = statement.check(run)
    if verdict == Verdict.INCONCLUSIVE and run.trace.status in _CUT_SHORT:
        ending = f"{_CUT_SHORT[run.trace.status]} at step {run.trace.steps:,}"
        return verdict, f"The run {ending}, too early to tell. Use a smaller step."
    return verdict, detail
