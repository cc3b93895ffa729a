"""T = γP in compressed rows, shared by both sparse systems."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.native.jit import kernel
from phibench.model.arrays import Floats, Ints, Matrix


class SparseRows(NamedTuple):
    """Unsigned indices spare numba its test for negative ones, which halves a pass's time."""

    first: NDArray[np.uint64]  # per state: its first pair
    start: NDArray[np.uint64]  # per pair: its first entry
    successor: NDArray[np.uint32]  # per entry
    weight: Floats  # per entry


def sparse_rows(rows: Matrix, discount: float, first: Ints) -> SparseRows:
    return SparseRows(
        first.astype(np.uint64),
        rows.indptr.astype(np.uint64),
        rows.indices.astype(np.uint32),
        discount * rows.data,
    )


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
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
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
