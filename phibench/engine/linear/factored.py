"""Sparse systems that fill in little: LU without pivoting, on a pattern found once.

A pivot is summed from the rest of its row and from what that row leaks (Grassmann, Taksar and
Heyman 1985). Nothing is then subtracted, however long the horizon.
"""

from typing import NamedTuple

import numpy as np

from phibench.engine.linear import contract
from phibench.engine.linear.pattern import Pattern
from phibench.engine.linear.rows import SparseRows, add_residual, multiply, pairs_of, row_times
from phibench.engine.native.jit import implements, kernel, signed, unsigned
from phibench.engine.native.lanes import LANES, load, multiply_add, splat, store
from phibench.model.arrays import Floats

ONE = unsigned(1)
SHORTEST_BLOCK = 3  # rows of a supernode that repay gathering their columns


class Factored(NamedTuple):
    """Rows and columns are in the pattern's order. Off the diagonal, signs are flipped."""

    rows: SparseRows
    pattern: Pattern
    factor: Floats  # per entry
    reciprocal: Floats  # per row: 1 / the pivot
    leak: Floats  # per row: its sum, after elimination
    row: Floats  # the one being eliminated; zero between uses
    vector: Floats  # work space


def factored_system(rows: SparseRows, pattern: Pattern) -> Factored:
    # Whole vectors run past the end of a row, and what they make there is never read.
    reciprocal, leak, row, vector = np.zeros((4, len(pattern.order) + LANES))
    factor = np.zeros(len(pattern.column) + LANES)
    return Factored(rows, pattern, factor, reciprocal, leak, row, vector)


@implements(contract.set_policy, Factored)
def set_policy(system: Factored, policy: Floats) -> None:
    rows, pattern, factor, reciprocal, leaks, row, _ = system
    order, position, lower, upper, column, last_alike = pattern
    for i in range(len(order)):
        leak = 0.0
        for pair in pairs_of(rows, order[i]):
            if policy[pair] > 0:
                leak += policy[pair] * rows.leak[pair]
                for entry in range(rows.start[pair], rows.start[pair + ONE]):
                    row[position[rows.successor[entry]]] += policy[pair] * rows.weight[entry]
        entry = lower[i]
        while entry < upper[i]:
            j = column[entry]
            count = min(signed(last_alike[j]) + 1, i) - signed(j)
            if count >= SHORTEST_BLOCK:
                leak += _eliminate_block(system, signed(j), count, entry)
                entry += unsigned(count)
                continue
            multiplier = row[j] * reciprocal[j]
            factor[entry], row[j], entry = multiplier, 0.0, entry + ONE
            if multiplier != 0.0:
                leak += multiplier * leaks[j]
                for above in range(upper[j], lower[j + ONE]):
                    row[column[above]] += multiplier * factor[above]
        pivot, row[i] = leak, 0.0
        for entry in range(upper[i], lower[i + 1]):
            pivot += row[column[entry]]
            factor[entry], row[column[entry]] = row[column[entry]], 0.0
        reciprocal[i], leaks[i] = 1.0 / pivot, leak


@kernel
def _eliminate_block(system: Factored, j: int, count: int, entry: int) -> float:
    """Eliminate by rows j to j + count − 1 of one supernode, densely. Return the leak they add.

    Entry t of the dense row is column j + t, up to `count`. Row j + t's entries follow it.
    """
    _, pattern, factor, reciprocal, leaks, row, dense = system
    upper, begin, end = pattern.upper, pattern.upper[j], pattern.lower[j + 1]
    dense[0], row[j], length = row[j], 0.0, signed(end - begin) + 1
    for at in range(begin, end):
        dense[at - begin + ONE] = row[pattern.column[at]]
    for t in range(0, count - 3, 4):
        a, b, c, d = (
            signed(upper[j + t]),
            signed(upper[j + t + 1]),
            signed(upper[j + t + 2]),
            signed(upper[j + t + 3]),
        )
        p = dense[t] * reciprocal[j + t]
        q = (dense[t + 1] + p * factor[a]) * reciprocal[j + t + 1]
        r = (dense[t + 2] + p * factor[a + 1] + q * factor[b]) * reciprocal[j + t + 2]
        s = dense[t + 3] + p * factor[a + 2] + q * factor[b + 1] + r * factor[c]
        s *= reciprocal[j + t + 3]
        dense[t], dense[t + 1], dense[t + 2], dense[t + 3] = p, q, r, s
        for at in range(0, length - t - 4, LANES):
            summed = multiply_add(splat(p), load(factor, a + 3 + at), load(dense, t + 4 + at))
            summed = multiply_add(splat(q), load(factor, b + 2 + at), summed)
            summed = multiply_add(splat(r), load(factor, c + 1 + at), summed)
            store(dense, t + 4 + at, multiply_add(splat(s), load(factor, d + at), summed))
    for t in range(count - count % 4, count):
        p = dense[t] = dense[t] * reciprocal[j + t]
        for at in range(0, length - t - 1, LANES):
            above = load(factor, signed(upper[j + t]) + at)
            store(dense, t + 1 + at, multiply_add(splat(p), above, load(dense, t + 1 + at)))
    leak = 0.0
    for t in range(unsigned(count)):
        factor[entry + t], row[unsigned(j) + t] = dense[t], 0.0
        leak += dense[t] * leaks[unsigned(j) + t]
    for at in range(begin + unsigned(count - 1), end):
        row[pattern.column[at]] = dense[at - begin + ONE]
    return leak


@implements(contract.solve, Factored)
def solve(system: Factored, b: Floats, x: Floats, transposed: bool) -> None:
    order, _, lower, upper, column, _ = system.pattern
    factor, reciprocal, y, states = system.factor, system.reciprocal, system.vector, len(order)
    for i in range(states):
        y[i] = b[order[i]]
    if transposed:
        for i in range(states):
            y[i] = own = y[i] * reciprocal[i]
            for entry in range(upper[i], lower[i + 1]):
                y[column[entry]] += factor[entry] * own
        for i in range(states - 1, -1, -1):
            own = y[i]
            for entry in range(lower[i], upper[i]):
                y[column[entry]] += factor[entry] * own
    else:
        for i in range(states):
            y[i] += row_times(factor, column, lower[i], upper[i], y)
        for i in range(states - 1, -1, -1):
            y[i] = (y[i] + row_times(factor, column, upper[i], lower[i + 1], y)) * reciprocal[i]
    for i in range(states):
        x[order[i]] = y[i]


implements(contract.improve, Factored)(add_residual)


@implements(contract.expect, Factored)
def expect(system: Factored, x: Floats, out: Floats) -> None:
    multiply(system.rows, x, out)
