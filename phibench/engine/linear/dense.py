"""Dense systems: refine a guess with an inverse that is renewed only when that pays."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable

from phibench.engine.jit import implements, kernel, routine
from phibench.engine.lanes import LANES, load, multiply_add, padded, splat, store, total
from phibench.engine.linear import contract
from phibench.model.arrays import Floats, Ints

TOLERANCE = 1e-14  # of each state's residual, relative to its value
ALWAYS_INVERT_UP_TO = 8  # states
LAPACK_ABOVE = 128  # states
MOST_REFINEMENTS = 12


class Dense(NamedTuple):
    first: Ints
    rows: Floats  # T
    mixed: Floats  # T_π
    inverse: Floats  # of I − T_π, for this policy or an earlier one
    residual: Floats
    correction: Floats
    wasted: Ints  # [refinements that a fresh inverse would have saved]; −1 while it is fresh


def dense_system(rows: Floats, discount: float, first: Ints) -> Dense:
    pairs, states = rows.shape
    discounted = padded(pairs, states)
    np.multiply(rows, discount, out=discounted[:pairs, :states])
    matrices = padded(states, states), padded(states, states)
    return Dense(first, discounted, *matrices, padded(states), padded(states), np.array([2**40]))


@implements(contract.set_policy, Dense)
def set_policy(system: Dense, policy: Floats) -> None:
    states, width = len(system.first) - 1, system.rows.shape[1]
    for s in range(states):
        begin, end = system.first[s], system.first[s + 1]
        for column in range(0, width, LANES):
            mixed = _weighted_rows(system.rows, begin, end, policy, column, splat(0.0))
            store(system.mixed, s * width + column, mixed)
    # An inversion costs about as much as states/2 refinements.
    if states <= ALWAYS_INVERT_UP_TO or 2 * system.wasted[0] > states:
        _invert(system.mixed, states, system.inverse)
        system.wasted[0] = -1
    else:
        system.wasted[0] = max(system.wasted[0], 0)


@implements(contract.solve, Dense)
def solve(system: Dense, b: Floats, x: Floats, transposed: bool) -> None:
    states = len(system.first) - 1
    if system.wasted[0] >= 0:
        if _refine(system, b, x, transposed):
            return
        _invert(system.mixed, states, system.inverse)
        system.wasted[0] = -1
    _multiply(system.inverse, states, b, x, transposed)


@implements(contract.expect, Dense)
def expect(system: Dense, x: Floats, out: Floats) -> None:
    _multiply(system.rows, system.first[-1], x, out, False)


@routine
def _refine(system: Dense, b: Floats, x: Floats, transposed: bool) -> bool:
    states, residual, correction = len(system.first) - 1, system.residual, system.correction
    for refinements in range(MOST_REFINEMENTS):
        _multiply(system.mixed, states, x, residual, transposed)
        settled = True
        for s in range(len(x)):
            residual[s] += b[s] - x[s]
            settled &= abs(residual[s]) <= TOLERANCE * x[s] + contract.NEGLIGIBLE
        if settled:
            system.wasted[0] += max(refinements - 1, 0)
            return True
        _multiply(system.inverse, states, residual, correction, transposed)
        for s in range(len(x)):
            x[s] += correction[s]
    return False


@kernel
def _weighted_rows(
    matrix: Floats, begin: int, end: int, weights: Floats, column: int, start: Any
) -> Any:
    for row in range(begin, end):
        entries = load(matrix, row * matrix.shape[1] + column)
        start = multiply_add(splat(weights[np.uint64(row)]), entries, start)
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
    # Four rows share each load of x; the padding makes up the last four.
    for row in range(0, height, 4):
        a = b = c = d = splat(0.0)
        for column in range(0, width, LANES):
            part, at = load(x, column), row * width + column
            a = multiply_add(load(matrix, at), part, a)
            b = multiply_add(load(matrix, at + width), part, b)
            c = multiply_add(load(matrix, at + 2 * width), part, c)
            d = multiply_add(load(matrix, at + 3 * width), part, d)
        out[row], out[row + 1], out[row + 2], out[row + 3] = total(a), total(b), total(c), total(d)


@kernel
def _invert(mixed: Floats, states: int, inverse: Floats) -> None:
    """Gauss–Jordan without row swaps: on an M-matrix nothing off the diagonal then cancels."""
    if states > LAPACK_ABOVE:
        _invert_large(mixed, inverse)
        return
    width = mixed.shape[1]
    for s in range(states):
        for other in range(states):
            inverse[s, other] = (s == other) - mixed[s, other]
    for pivot in range(states):
        reciprocal = 1.0 / inverse[pivot, pivot]
        for other in range(states):
            inverse[pivot, other] *= reciprocal
        # With 1 + 1/pivot here, the row operation leaves −factor/pivot in the pivot's column.
        inverse[pivot, pivot] = 1.0 + reciprocal
        for s in range(states):
            if s != pivot:
                factor = splat(-inverse[s, pivot])
                for column in range(0, width, LANES):
                    at, above = s * width + column, load(inverse, pivot * width + column)
                    store(inverse, at, multiply_add(factor, above, load(inverse, at)))
        inverse[pivot, pivot] = reciprocal


@register_jitable
def resolvent(mixed: Floats) -> Floats:
    """(I − T)⁻¹. The transpose is diagonally dominant by columns, so LAPACK swaps no rows."""
    matrix = -mixed
    for s in range(len(matrix)):
        matrix[s, s] += 1.0
    return np.linalg.inv(matrix.T).T


@numba.njit(_nrt=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _invert_large(mixed: Floats, inverse: Floats) -> None:
    result = resolvent(mixed)
    for s in range(len(mixed)):
        for other in range(len(mixed)):
            inverse[s, other] = result[s, other]
