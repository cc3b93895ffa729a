"""One update of the policy, kept in logarithms."""

import numpy as np

from phibench.engine.loop.evaluate import pairs_of, probability
from phibench.engine.loop.workspace import Cursor, Settings, Signal, Work
from phibench.engine.native.elementary import SMALLEST, log_of_normal
from phibench.engine.native.jit import kernel, routine
from phibench.engine.native.pointer import call_at


@kernel
def scale_step_sizes(work: Work, settings: Settings, cursor: Cursor) -> Signal:
    """Turn the schedule's multipliers into step sizes. A state may stand still."""
    for s in range(len(work.eta)):
        eta = work.eta[s] = settings.eta * work.eta[s]
        if not 0 <= eta < np.inf:
            cursor.culprit = s
            return Signal.BAD_STEP_SIZE
        cursor.least_eta, cursor.most_eta = min(cursor.least_eta, eta), max(cursor.most_eta, eta)
    return Signal.GO_ON


@kernel
def phi_update(work: Work, settings: Settings) -> Signal:
    """log π + log ϕ(ηA) − log ϕ(0), into `scratch`."""
    if settings.schedule:
        for s in range(len(work.eta)):
            for p in pairs_of(work, s):
                work.argument[p] = work.eta[s]
    inside = True
    for p in range(len(work.argument)):
        eta = work.argument[p] if settings.schedule else settings.eta
        t = work.argument[p] = eta * work.advantage[p]
        inside &= abs(t) < settings.limit
    if not inside:
        return Signal.LEFT_DOMAIN
    call_at(settings.phi, (work.argument, work.scratch))
    if not settings.phi_is_log:
        for p in range(len(work.scratch)):
            value = work.scratch[p]
            is_normal = (value >= SMALLEST) & (value < np.inf)
            work.scratch[p] = log_of_normal(value) if is_normal else np.nan
    finite = gentle = True
    for p in range(len(work.scratch)):
        # Kahan's summation: millions of near-equal steps would all be rounded the same way.
        old, increment = work.log_policy[p], work.scratch[p] - settings.log_phi_at_zero
        step = increment + work.lost[p]
        new = work.scratch[p] = old + step
        work.lost[p] = step - (new - old) if old > -np.inf else 0.0
        finite &= (abs(new) < np.inf) | ((old == -np.inf) & (abs(increment) < np.inf))
        gentle &= increment * increment < 1
    if not gentle:
        _lower_to_zero(work)
    return Signal.GO_ON if finite else Signal.BAD_PHI


@kernel
def screen(work: Work, cursor: Cursor) -> Signal:
    """Hold the log-probabilities that an algorithm left in `scratch` to what a policy can be."""
    for s in range(len(work.eta)):
        sound, possible = True, False
        for p in pairs_of(work, s):
            value = work.scratch[p] = work.scratch[p] if work.available[p] else -np.inf
            sound &= value < np.inf
            possible |= value > -np.inf
        if not (sound and possible):
            cursor.culprit = s
            return Signal.BAD_POLICY
    _lower_to_zero(work)
    return Signal.GO_ON


@routine
def _lower_to_zero(work: Work) -> None:
    """Shift each state's entries of `scratch` so that the largest is 0."""
    for s in range(len(work.eta)):
        top = -np.inf
        for p in pairs_of(work, s):
            top = work.scratch[p] if work.scratch[p] > top else top
        for p in pairs_of(work, s):
            work.scratch[p] -= top


@kernel
def normalise(work: Work) -> None:
    """Make the policy from the log-probabilities in `scratch`, whose largest are near 0."""
    for p in range(len(work.policy)):
        work.policy[p] = probability(work.scratch[p])
    for s in range(len(work.eta)):
        total = 0.0
        for p in pairs_of(work, s):
            total += work.policy[p]
        work.share[s] = total
    for s in range(len(work.eta)):
        work.share[s], work.log_total[s] = 1.0 / work.share[s], log_of_normal(work.share[s])
    for s in range(len(work.eta)):
        share, log_total = work.share[s], work.log_total[s]
        for p in pairs_of(work, s):
            work.policy[p] *= share
            work.log_policy[p] = work.scratch[p] - log_total


@routine
def adopt_estimate(work: Work) -> Signal:
    """Replace the advantage by the estimate in `scratch`."""
    finite = True
    for p in range(len(work.advantage)):
        work.advantage[p] = work.scratch[p] if work.available[p] else 0.0
        finite &= abs(work.advantage[p]) < np.inf
    return Signal.GO_ON if finite else Signal.BAD_ESTIMATE
