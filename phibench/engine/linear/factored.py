"""Sparse systems that fill in little: LU without pivoting, on a pattern found once.

A pivot is summed from the rest of its row and from what that row leaks (Grassmann, Taksar and
Heyman 1985). Nothing is then subtracted, however long the horizon.
"""

from typing import NamedTuple

import numpy as np

from phibench.engine.linear import contract
from phibench.engine.linear.pattern import Pattern
from phibench.engine.linear.rows import SparseRows, add_residual, multiply, pairs_of, row_times
from phibench.engine.native.jit import implements, kernel, routine, signed, unsigned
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
    reciprocal, leak, row, vector = np.zeros((4, len(pattern.order)))
    return Factored(rows, pattern, np.zeros(len(pattern.column)), reciprocal, leak, row, vector)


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
                leak += _eliminate_block(system, signed(j), count, factor[entry:])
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
def _eliminate_block(system: Factored, j: int, count: int, multipliers: Floats) -> float:
    """Eliminate by rows j to j + count − 1 of one supernode, densely. Return the leak they add."""
    pattern, factor, row = system.pattern, system.factor, system.row
    columns = pattern.column[pattern.upper[j] : pattern.lower[j + 1]]
    dense = system.vector[: len(columns) + 1]
    dense[0], row[j] = row[j], 0.0
    for at in range(len(columns)):
        dense[at + 1] = row[columns[at]]
    leak, done = 0.0, 0
    while done < count:
        group = 4 if done + 4 <= count else 1
        for t in range(done, done + group):
            multipliers[t] = dense[t] * system.reciprocal[j + t]
            leak += multipliers[t] * system.leak[j + t]
            dense[t] = 0.0
            entries = factor[pattern.upper[j + t] :]
            _add_one(dense[t + 1 : done + 4 if group == 4 else len(dense)], multipliers[t], entries)
        if group == 4:
            starts = pattern.upper[j + done :]
            a, b = factor[starts[0] + unsigned(3) :], factor[starts[1] + unsigned(2) :]
            c, d = factor[starts[2] + ONE :], factor[starts[3] :]
            _add_four(dense[done + 4 :], multipliers[done:], a, b, c, d)
        done += group
    for at in range(len(columns)):
        row[columns[at]] = dense[at + 1]
    return leak


@kernel
def _add_one(out: Floats, weight: float, a: Floats) -> None:
    for at in range(len(out)):
        out[at] += weight * a[at]


@routine
def _add_four(out: Floats, weights: Floats, a: Floats, b: Floats, c: Floats, d: Floats) -> None:
    p, q, r, s = weights[0], weights[1], weights[2], weights[3]
    for at in range(len(out)):
        out[at] += (p * a[at] + q * b[at]) + (r * c[at] + s * d[at])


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
