"""Dense systems: refine a guess with an inverse that is renewed only when that pays."""

from typing import Any, NamedTuple

import numpy as np

from phibench.engine.linear import contract
from phibench.engine.native.jit import allocating, implements, kernel, routine, unsigned
from phibench.engine.native.lanes import LANES, load, multiply_add, padded, splat, store, total
from phibench.model.arrays import Floats, Ints

ALWAYS_INVERT_UP_TO = 8  # states
SCALAR_UP_TO = 4  # states; summing a vector's lanes takes longer
LAPACK_ABOVE = 128  # states
MOST_REFINEMENTS = 12
_SPIKE = np.eye(2 * LANES + 1)[LANES].copy()


class Dense(NamedTuple):
    states: int
    actions: int
    horizon: float  # about how much the inverse magnifies a residual
    rows: Floats  # T
    mixed: Floats  # T_π
    inverse: Floats  # of I − T_π, for this policy or an earlier one
    residual: Floats
    correction: Floats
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
        wasted=np.array([0 if is_large else 2**40]),
    )


@implements(contract.set_policy, Dense)
def set_policy(system: Dense, policy: Floats) -> None:
    states, actions, width = system.states, system.actions, system.rows.shape[1]
    for s in range(states):
        begin, end = s * actions, (s + 1) * actions
        # Far along, all but one or two actions have underflowed.
        while policy[unsigned(begin)] == 0 and begin + 1 < end:
            begin += 1
        while policy[unsigned(end - 1)] == 0 and begin + 1 < end:
            end -= 1
        for column in range(0, width, LANES):
            mixed = _weighted_rows(system.rows, begin, end, policy, column, splat(0.0))
            store(system.mixed, s * width + column, mixed)
    inversion_cost = min(states // 2, 16 + states // 3)  # in refinements
    if states <= ALWAYS_INVERT_UP_TO or system.wasted[0] > inversion_cost:
        _invert(system.mixed, states, system.inverse)
        system.wasted[0] = -1
    else:
        system.wasted[0] = max(system.wasted[0], 0)


@implements(contract.solve, Dense)
def solve(system: Dense, b: Floats, x: Floats, transposed: bool) -> None:
    states = system.states
    if system.wasted[0] >= 0:
        if _refine(system, b, x, transposed):
            return
        _invert(system.mixed, states, system.inverse)
        system.wasted[0] = -1
    if states <= SCALAR_UP_TO and not transposed:
        _multiply_narrow(system.inverse, states, b, x)
    else:
        _multiply(system.inverse, states, b, x, transposed)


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


@kernel
def _invert(mixed: Floats, states: int, inverse: Floats) -> None:
    """Gauss–Jordan without row swaps: on an M-matrix nothing off the diagonal then cancels."""
    if states > LAPACK_ABOVE:
        _invert_large(mixed, inverse)
        return
    width, minus = mixed.shape[1], splat(-1.0)
    for s in range(states):
        for column in range(0, width, LANES):
            at = s * width + column
            store(inverse, at, multiply_add(minus, load(mixed, at), _unit(s, column)))
    for pivot in range(states):
        reciprocal = splat(1.0 / inverse[pivot, pivot])
        # With 1 + 1/pivot on the diagonal, the row operations also fill the pivot's column.
        for column in range(0, width, LANES):
            at = pivot * width + column
            raised = multiply_add(splat(1.0), load(inverse, at), _unit(pivot, column))
            store(inverse, at, multiply_add(reciprocal, raised, splat(0.0)))
        for s in range(states):
            if s != pivot:
                factor = splat(-inverse[s, pivot])
                for column in range(0, width, LANES):
                    at, above = s * width + column, load(inverse, pivot * width + column)
                    store(inverse, at, multiply_add(factor, above, load(inverse, at)))
        for column in range(0, width, LANES):
            at = pivot * width + column
            store(inverse, at, multiply_add(minus, _unit(pivot, column), load(inverse, at)))


@kernel
def _unit(s: int, column: int) -> Any:
    """Row s of the identity, from `column` on. Whole vectors avoid a stall after single stores."""
    return load(_SPIKE, min(max(LANES + column - s, 0), LANES + 1))


@allocating
def _invert_large(mixed: Floats, inverse: Floats) -> None:
    """The transpose is diagonally dominant by columns, so LAPACK swaps no rows."""
    matrix = -mixed
    for s in range(len(matrix)):
        matrix[s, s] += 1.0
    try:
        result = np.linalg.inv(matrix.T).T
    except Exception:  # it is singular
        result = np.full(matrix.shape, np.nan)
    for s in range(len(mixed)):
        for other in range(len(mixed)):
            inverse[s, other] = result[s, other]
