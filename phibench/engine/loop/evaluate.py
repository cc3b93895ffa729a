"""Exact evaluation without cancellation.

V* − V^π by subtraction is noise below 1e-15, so solve for e = V* − V^π itself:

    (I − T_π)e = Σ_a π·|A*|        A^π = A* + e − Te

Every term on the left is positive. A scale, kept as a logarithm, is taken out of both sides.
"""

import numpy as np

from phibench.engine.linear import contract
from phibench.engine.linear.solver import System
from phibench.engine.loop.extrapolate import History, forget, recall, remember
from phibench.engine.loop.workspace import Cursor, Settings, Work
from phibench.engine.native.elementary import exp
from phibench.engine.native.jit import kernel, routine
from phibench.model.arrays import Floats

# The scale moves only when the largest source leaves this range, so guesses stay good.
LEAST_SOURCE, MOST_SOURCE = 1e-100, 1e20
FAINTEST_GAP = 1e-200  # on that scale
LOG_FAINT = -600.0
GUESS_TOLERANCE = contract.TOLERANCE / 4  # stricter, as no correction follows
MOST_PATIENCE = 128  # steps between trials of a guess that keeps failing
FAINTEST_VISIT = 1e15 * contract.NEGLIGIBLE  # a smaller w may be what is left of a guess


@kernel
def evaluate(system: System, work: Work, settings: Settings, cursor: Cursor) -> None:
    """Fill in the error, the advantage and the gap, and whatever else the plugins read."""
    largest = _fill_source(work, cursor.log_scale)
    if largest < LEAST_SOURCE or (largest > MOST_SOURCE and cursor.log_scale != 0):
        largest = _rescale(work, cursor)
    guessed = not settings.needs_visitation and _guess_holds(system, work, cursor)
    if not guessed:
        contract.set_policy(system, work.policy)
        _solve(system, work.source, work.error, work.errors, False)
        _back_up(system, work, work.error)
    gap, log_gap_scale, scale = 0.0, cursor.log_scale, cursor.scale
    for s in range(len(work.eta)):
        error = work.error[s]
        gap += work.mu[s] * error
        for p in pairs_of(work, s):
            advantage = scale * error - (scale * work.backed_up[p] + work.regret[p])
            work.advantage[p] = advantage if work.available[p] else 0.0
    if settings.needs_value:
        for s in range(len(work.eta)):
            work.value[s] = work.optimal_value[s] - scale * work.error[s]
    faint = gap < FAINTEST_GAP * max(largest, 1.0)
    if settings.needs_visitation or faint:
        _fill_visitation(system, work, guessed)
    if faint:
        gap, log_gap_scale = _gap_from_visitation(work, scale)
    cursor.previous_gap, cursor.previous_log_gap_scale = cursor.gap, cursor.log_gap_scale
    if log_gap_scale != cursor.log_gap_scale:
        cursor.target = np.exp(settings.log_target - log_gap_scale)
    cursor.gap, cursor.log_gap_scale = gap, log_gap_scale


@kernel
def probability(log_probability: float) -> float:
    """exp, but never infinite, and 0 early enough that no product is a slow subnormal number."""
    bounded = log_probability if log_probability > LOG_FAINT else LOG_FAINT
    value = exp(bounded if bounded < -LOG_FAINT else -LOG_FAINT)
    return value if log_probability > LOG_FAINT else 0.0


@kernel
def pairs_of(work: Work, s: int) -> range:
    """Unsigned, which spares numba its test for negative indices."""
    return range(np.uint64(work.first[s]), np.uint64(work.first[s + 1]))


@kernel
def _back_up(system: System, work: Work, x: Floats) -> None:
    """Tx, and the error summed afresh from it: a certain action's advantage is then exactly 0."""
    contract.expect(system, x, work.backed_up)
    for s in range(len(work.eta)):
        error = work.source[s]
        for p in pairs_of(work, s):
            error += work.policy[p] * work.backed_up[p]
        work.error[s] = error


@kernel
def _guess_holds(system: System, work: Work, cursor: Cursor) -> bool:
    """Where the policy moves slowly, the extrapolated error already solves the system.

    The one pass over T that the advantage needs anyway shows whether it does.
    """
    guess, residual = work.errors.guess, work.residual
    if not len(guess) or cursor.step < cursor.next_guess:
        return False
    _back_up(system, work, guess)
    holds = True
    for s in range(len(guess)):
        residual[s] = work.error[s] - guess[s]
        holds &= abs(residual[s]) <= GUESS_TOLERANCE * guess[s] + contract.NEGLIGIBLE
    if not holds:
        cursor.next_guess = cursor.step + cursor.patience
        cursor.patience = min(2 * cursor.patience + 1, MOST_PATIENCE)
        return False
    cursor.patience = 0
    contract.improve(system, residual, guess)  # or extrapolation would amplify what is left
    remember(work.errors, guess)
    return True


@kernel
def _solve(system: System, b: Floats, x: Floats, history: History, transposed: bool) -> None:
    recall(history, x)
    contract.solve(system, b, x, transposed)
    if len(history.guess):
        remember(history, x)


@routine
def _fill_visitation(system: System, work: Work, is_policy_new: bool) -> None:
    if is_policy_new:
        contract.set_policy(system, work.policy)
    _solve(system, work.mu, work.visitation, work.visitations, True)
    for s in range(len(work.eta)):
        work.visitation[s] = work.visitation[s] if work.visitation[s] > FAINTEST_VISIT else 0.0


@kernel
def _fill_source(work: Work, log_scale: float) -> float:
    weights = work.policy
    if log_scale != 0:
        weights = work.scratch
        for p in range(len(weights)):
            weights[p] = probability(work.log_policy[p] - log_scale)
    largest = 0.0
    for s in range(len(work.eta)):
        source = 0.0
        for p in pairs_of(work, s):
            source += weights[p] * work.regret[p]
        work.source[s], largest = source, max(largest, source)
    return largest


@routine
def _rescale(work: Work, cursor: Cursor) -> float:
    log_scale = -np.inf
    for p in range(len(work.regret)):
        if work.regret[p] > 0:
            log_scale = max(log_scale, work.log_policy[p] + np.log(work.regret[p]))
    cursor.log_scale = min(log_scale, 0.0) if log_scale > -np.inf else 0.0
    cursor.scale = np.exp(cursor.log_scale)
    forget(work.errors)
    return _fill_source(work, cursor.log_scale)


@routine
def _gap_from_visitation(work: Work, scale: float) -> tuple[float, float]:
    """The gap as Σ w·π·|A*| in logarithms, for when μ hardly reaches the largest errors.

    A probability that has underflowed is missing from w, so it brings its own share of Te.
    """
    terms, top = work.scratch, -np.inf
    for s in range(len(work.eta)):
        log_visitation = np.log(work.visitation[s])
        for p in pairs_of(work, s):
            beyond = scale * max(work.backed_up[p], 0.0) if work.policy[p] == 0 else 0.0
            terms[p] = log_visitation + work.log_policy[p] + np.log(work.regret[p] + beyond)
            top = max(top, terms[p])
    if top == -np.inf:
        return 0.0, 0.0
    gap = 0.0
    for term in terms:
        gap += probability(term - top)
    return gap, top
