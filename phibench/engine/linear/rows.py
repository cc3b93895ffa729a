"""T = γP in compressed rows, shared by both sparse systems."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.native.jit import kernel, unsigned
from phibench.model.arrays import Floats, Matrix


class SparseRows(NamedTuple):
    """Unsigned indices spare numba its test for negative ones, which halves a pass's time."""

    actions: int
    start: NDArray[np.uint64]  # per pair: its first entry
    successor: NDArray[np.uint32]  # per entry
    weight: Floats  # per entry
    leak: Floats  # per pair: 1 − its sum, without the cancellation


def sparse_rows(rows: Matrix, discount: Floats) -> SparseRows:
    """`discount` has one factor for each column."""
    return SparseRows(
        actions=rows.shape[0] // rows.shape[1],
        start=rows.indptr.astype(np.uint64),
        successor=rows.indices.astype(np.uint32),
        weight=discount[rows.indices] * rows.data,
        leak=rows @ (1 - discount),
    )


@kernel
def pairs_of(table: Any, s: int) -> range:
    """Of anything that has a number of `actions`."""
    first = unsigned(s) * unsigned(table.actions)
    return range(first, first + unsigned(table.actions))


@kernel
def multiply(rows: SparseRows, x: Floats, out: Floats) -> None:
    for pair in range(len(rows.start) - 1):
        out[pair] = row_times(
            rows.weight, rows.successor, rows.start[pair], rows.start[pair + 1], x
        )


@kernel
def row_times(
    weight: Floats, successor: NDArray[np.uint32], begin: np.uint64, end: np.uint64, x: Floats
) -> float:
    """Four sums at once: with one, each addition would wait for the last."""
    a = b = c = d = 0.0
    one, two, three, four = unsigned(1), unsigned(2), unsigned(3), unsigned(4)
    while begin + four <= end:
        a += weight[begin] * x[successor[begin]]
        b += weight[begin + one] * x[successor[begin + one]]
        c += weight[begin + two] * x[successor[begin + two]]
        d += weight[begin + three] * x[successor[begin + three]]
        begin += four
    while begin < end:
        a += weight[begin] * x[successor[begin]]
        begin += one
    return (a + b) + (c + d)


def add_residual(system: Any, residual: Floats, x: Floats) -> None:
    """One step of Jacobi's method."""
    for s in range(len(x)):
        x[s] += residual[s]
