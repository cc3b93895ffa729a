"""How many updates a run will take, before it is run."""

import numpy as np
from scipy.special import logsumexp

from phibench.engine.optimum import optimum_of, visitation_of
from phibench.engine.plugged.introspect import fields_read
from phibench.model.arrays import Floats
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Algorithm, Iterate, Limit
from phibench.model.methods.schedule import CONSTANT, Schedule
from phibench.model.runs.stop import MOST_STEPS
from phibench.theory.rates import predict


def forecast_steps(
    mdp: MDP,
    algorithm: Algorithm,
    eta: float,
    log10_gap: float,
    schedule: Schedule = CONSTANT,
    initial_policy: Floats | None = None,
) -> float:
    """Updates to reach the gap, were each pair to decay at its limiting rate from the start.

    NaN where no linear rate is predicted, and inf where the rate is no contraction.
    """
    optimum = optimum_of(mdp)
    if np.isnan(optimum.delta):
        return 0.0
    varies = fields_read(schedule.f) & {"step", "memory"}
    if varies or not (algorithm.phi or schedule is CONSTANT):
        return np.nan
    with np.errstate(all="ignore"):
        policy = optimum.optimal / optimum.optimal.sum(axis=1, keepdims=True)
        w, regret = visitation_of(mdp, policy), optimum.regret
        limit = Limit(-regret, w, optimum.delta, mdp.gamma)
        tables = policy, np.log(policy), -regret, optimum.value, w
        multiplier = schedule.f(Iterate(0, *tables, mdp.gamma, np.empty(0), mdp.available))
        rates = predict(algorithm, limit, eta * np.reshape(multiplier, (-1, 1))).log_rate
        if rates is None or np.isnan(rates).any():
            return np.nan
        start = np.log(mdp.available * 1.0 if initial_policy is None else initial_policy)
        log_weight, log_target = np.log(w[:, None] * regret), log10_gap * np.log(10)
        return _first_below(start, np.where(regret > 0, rates, 0), log_weight, log_target)


def _first_below(start: Floats, rates: Floats, log_weight: Floats, log_target: float) -> float:
    def is_below(steps: float) -> bool:
        logits = start + steps * np.maximum(rates, -1e6)
        return (
            logsumexp(logits - logsumexp(logits, axis=1, keepdims=True) + log_weight) <= log_target
        )

    if is_below(0):
        return 0.0
    if not is_below(MOST_STEPS):
        return np.inf
    low, high = 0.5, float(MOST_STEPS)
    while high > 1.002 * low:
        middle = np.sqrt(low * high)
        low, high = (low, middle) if is_below(middle) else (middle, high)
    return float(np.ceil(high))
