"""Sparse systems that fill in little: LU without pivoting, on a pattern found once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.linear import contract
from phibench.engine.linear.pattern import Pattern
from phibench.engine.linear.rows import SparseRows, add_residual, multiply
from phibench.engine.native.jit import implements
from phibench.model.arrays import Floats


class Factored(NamedTuple):
    """Row i of the factors is that of state `order[i]`. Off the diagonal, signs are flipped."""

    rows: SparseRows
    order: NDArray[np.uint32]
    lower: NDArray[np.uint64]  # per row: where its entries of L begin
    upper: NDArray[np.uint64]  # per row: where its entries of U begin, up to the next row's L
    column: NDArray[np.uint32]  # per entry, as a state
    position: NDArray[np.uint32]  # per state: its row
    factor: Floats  # per entry
    reciprocal: Floats  # per row: 1 / the pivot
    scratch: Floats  # per state; zero between uses


def factored_system(rows: SparseRows, pattern: Pattern) -> Factored:
    order, states = pattern.order, len(pattern.order)
    return Factored(
        rows,
        order.astype(np.uint32),
        pattern.lower.astype(np.uint64),
        pattern.upper.astype(np.uint64),
        order[pattern.column].astype(np.uint32),
        np.argsort(order).astype(np.uint32),
        np.zeros(len(pattern.column)),
        np.zeros(states),
        np.zeros(states),
    )


@implements(contract.set_policy, Factored)
def set_policy(system: Factored, policy: Floats) -> None:
    rows, order, lower, upper, column, position, factor, reciprocal, scratch = system
    for i in range(len(order)):
        s = order[i]
        for pair in range(rows.first[s], rows.first[s + 1]):
            for entry in range(rows.start[pair], rows.start[pair + np.uint64(1)]):
                scratch[rows.successor[entry]] += policy[pair] * rows.weight[entry]
        for entry in range(lower[i], upper[i]):
            earlier = position[column[entry]]
            multiplier = scratch[column[entry]] * reciprocal[earlier]
            factor[entry], scratch[column[entry]] = multiplier, 0.0
            if multiplier != 0.0:
                for above in range(upper[earlier], lower[earlier + 1]):
                    scratch[column[above]] += multiplier * factor[above]
        reciprocal[i], scratch[s] = 1.0 / (1.0 - scratch[s]), 0.0
        for entry in range(upper[i], lower[i + 1]):
            factor[entry], scratch[column[entry]] = scratch[column[entry]], 0.0


@implements(contract.solve, Factored)
def solve(system: Factored, b: Floats, x: Floats, transposed: bool) -> None:
    _, order, lower, upper, column, _, factor, reciprocal, _ = system
    states = len(order)
    if transposed:
        for s in range(states):
            x[s] = b[s]
        for i in range(states):
            x[order[i]] *= reciprocal[i]
            for entry in range(upper[i], lower[i + 1]):
                x[column[entry]] += factor[entry] * x[order[i]]
        for i in range(states - 1, -1, -1):
            for entry in range(lower[i], upper[i]):
                x[column[entry]] += factor[entry] * x[order[i]]
        return
    for i in range(states):
        total = b[order[i]]
        for entry in range(lower[i], upper[i]):
            total += factor[entry] * x[column[entry]]
        x[order[i]] = total
    for i in range(states - 1, -1, -1):
        total = x[order[i]]
        for entry in range(upper[i], lower[i + 1]):
            total += factor[entry] * x[column[entry]]
        x[order[i]] = total * reciprocal[i]


implements(contract.improve, Factored)(add_residual)


@implements(contract.expect, Factored)
def expect(system: Factored, x: Floats, out: Floats) -> None:
    multiply(system.rows, x, out)
