"""Dense systems: refine a guess with an inverse that is renewed only when that pays."""

from typing import Any, NamedTuple

import numpy as np

from phibench.engine.linear import contract
from phibench.engine.linear.inverse import LAPACK_ABOVE, invert
from phibench.engine.native.jit import implements, kernel, routine, unsigned
from phibench.engine.native.lanes import LANES, load, multiply_add, padded, splat, store, total
from phibench.model.arrays import Floats, Ints

ALWAYS_INVERT_UP_TO = 8  # states
SCALAR_UP_TO = 4  # states; summing a vector's lanes takes longer
MOST_REFINEMENTS = 12
LONG_HORIZON = 200  # an inverse leaves a residual of eps times the horizon, which A would inherit
FAINT = 1e-23  # far along, nearly all pairs are below it, and mixing them is half of the work


class Dense(NamedTuple):
    states: int
    actions: int
    horizon: float  # about how much the inverse magnifies a residual
    rows: Floats  # T
    mixed: Floats  # T_π
    inverse: Floats  # of I − T_π, for this policy or an earlier one
    residual: Floats
    correction: Floats
    policy: Floats
    faint: Floats  # [the probability up to which a pair is left out of T_π]
    likely: Ints  # one state's other pairs
    wasted: Ints  # [refinements that a fresh inverse would have saved]; −1 while it is fresh


def dense_rows(rows: Floats, discount: Floats) -> tuple[Floats, int, int]:
    """T, padded, with its states and actions. `discount` has one factor for each column."""
    pairs, states = rows.shape
    discounted = padded(pairs, states)
    np.multiply(rows, discount, out=discounted[:pairs, :states])
    return discounted, states, pairs // states


def dense_system(rows: Floats, states: int, actions: int, gamma: float) -> Dense:
    inverse, is_large = padded(states, states), states > LAPACK_ABOVE and gamma < 1
    if is_large:  # as if every step led anywhere: for a model that mixes fast, that will do
        inverse[:states, :states] = gamma / (1 - gamma) / states
        inverse[range(states), range(states)] += 1
    return Dense(
        states=states,
        actions=actions,
        horizon=states + 1 / max(1 - gamma, 1e-6),
        rows=rows,
        mixed=padded(states, states),
        inverse=inverse,
        residual=padded(states),
        correction=padded(states),
        policy=np.zeros(states * actions),
        faint=np.array([FAINT if states > ALWAYS_INVERT_UP_TO else 0.0]),
        likely=np.zeros(actions, np.int64),
        wasted=np.array([0 if is_large else 2**40]),
    )


@implements(contract.set_policy, Dense)
def set_policy(system: Dense, policy: Floats) -> None:
    for pair in range(len(policy)):
        system.policy[pair] = policy[pair]
    _mix(system)


@implements(contract.solve, Dense)
def solve(system: Dense, b: Floats, x: Floats, transposed: bool) -> None:
    _solve(system, b, x, transposed)
    least, summed = np.inf, 0.0
    for s in range(system.states if system.faint[0] else 0):
        least, summed = min(least, x[s]), summed + x[s]
    if not system.faint[0] * system.actions * system.horizon * summed <= 1e-14 * least:
        system.faint[0] = 0.0  # some entry is so small that a faint pair may matter to it
        _mix(system)
        _solve(system, b, x, transposed)


@routine
def _mix(system: Dense) -> None:
    states, actions, policy, likely = system.states, system.actions, system.policy, system.likely
    width, faint = system.rows.shape[1], system.faint[0]
    for s in range(states):
        count = 0
        for pair in range(s * actions, (s + 1) * actions):
            likely[unsigned(count)] = pair
            count += policy[unsigned(pair)] > faint
        for column in range(0, width, LANES):
            mixed = splat(0.0)
            for at in range(count):
                entries = load(system.rows, likely[at] * width + column)
                mixed = multiply_add(splat(policy[unsigned(likely[at])]), entries, mixed)
            store(system.mixed, s * width + column, mixed)
    inversion_cost = min(states // 2, 16 + states // 3)  # in refinements
    if states <= ALWAYS_INVERT_UP_TO or system.wasted[0] > inversion_cost:
        invert(system.mixed, states, system.inverse)
        system.wasted[0] = -1
    else:
        system.wasted[0] = max(system.wasted[0], 0)


@routine
def _solve(system: Dense, b: Floats, x: Floats, transposed: bool) -> None:
    states = system.states
    if system.wasted[0] >= 0:
        if _refine(system, b, x, transposed):
            return
        invert(system.mixed, states, system.inverse)
        system.wasted[0] = -1
    if states <= SCALAR_UP_TO and not transposed:
        _multiply_narrow(system.inverse, states, b, x)
    else:
        _multiply(system.inverse, states, b, x, transposed)
    if system.horizon > states + LONG_HORIZON:
        _refine(system, b, x, transposed)


@implements(contract.improve, Dense)
def improve(system: Dense, residual: Floats, x: Floats) -> None:
    _correct(system, residual, x, False)


@implements(contract.expect, Dense)
def expect(system: Dense, x: Floats, out: Floats) -> None:
    states = system.states
    if states <= SCALAR_UP_TO:
        _multiply_narrow(system.rows, states * system.actions, x, out)
    else:
        _multiply(system.rows, states * system.actions, x, out, False)


@routine
def _refine(system: Dense, b: Floats, x: Floats, transposed: bool) -> bool:
    states, residual = system.states, system.residual
    for refinements in range(MOST_REFINEMENTS):
        _multiply(system.mixed, states, x, residual, transposed)
        settled = True
        for s in range(len(x)):
            residual[s] += b[s] - x[s]
            settled &= abs(residual[s]) <= contract.TOLERANCE * x[s] + contract.NEGLIGIBLE
        _correct(system, residual, x, transposed)
        if settled:
            system.wasted[0] += max(refinements - 1, 0)
            return _is_slight(system, x)
    return False


@kernel
def _is_slight(system: Dense, x: Floats) -> bool:
    """An old inverse may still join a state whose error is tiny to others whose rounding is not."""
    slight, allowed = True, contract.TOLERANCE * system.horizon
    for s in range(len(x)):
        slight &= abs(system.correction[s]) <= allowed * x[s] + contract.NEGLIGIBLE
    return slight


@kernel
def _correct(system: Dense, residual: Floats, x: Floats, transposed: bool) -> None:
    _multiply(system.inverse, system.states, residual, system.correction, transposed)
    for at in range(0, len(x), LANES):
        store(x, at, multiply_add(splat(1.0), load(system.correction, at), load(x, at)))


@kernel
def _weighted_rows(
    matrix: Floats, begin: int, end: int, weights: Floats, column: int, start: Any
) -> Any:
    for row in range(begin, end):
        entries = load(matrix, row * matrix.shape[1] + column)
        start = multiply_add(splat(weights[unsigned(row)]), entries, start)
    return start


@kernel
def _multiply(matrix: Floats, height: int, x: Floats, out: Floats, transposed: bool) -> None:
    width = matrix.shape[1]
    if transposed:
        for row in range(0, height, LANES):
            for column in range(0, width, LANES):
                so_far = load(out, column) if row else splat(0.0)
                store(out, column, _weighted_rows(matrix, row, row + LANES, x, column, so_far))
        return
    # Four rows share each load of x; the padding makes up the last four. Going backwards, this
    # pass begins with what the forward pass of `set_policy` has left in the cache.
    for row in range((height - 1) // 4 * 4, -1, -4):
        a = b = c = d = splat(0.0)
        for column in range(0, width, LANES):
            part, at = load(x, column), row * width + column
            a = multiply_add(load(matrix, at), part, a)
            b = multiply_add(load(matrix, at + width), part, b)
            c = multiply_add(load(matrix, at + 2 * width), part, c)
            d = multiply_add(load(matrix, at + 3 * width), part, d)
        out[row], out[row + 1], out[row + 2], out[row + 3] = total(a), total(b), total(c), total(d)


@kernel
def _multiply_narrow(matrix: Floats, height: int, x: Floats, out: Floats) -> None:
    for row in range(height):
        summed = matrix[row, 0] * x[0]
        for column in range(1, SCALAR_UP_TO):
            summed += matrix[row, column] * x[column]
        out[row] = summed
