"""T = γP in compressed rows, shared by both sparse systems."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.jit import kernel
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
        total = 0.0
        for entry in range(rows.start[pair], rows.start[pair + 1]):
            total += rows.weight[entry] * x[rows.successor[entry]]
        out[pair] = total
