"""The inverse of I − T_π, for a dense and padded T_π."""

from typing import Any

import numpy as np

from phibench.engine.native.jit import allocating, kernel, routine
from phibench.engine.native.lanes import LANES, load, multiply_add, splat, store
from phibench.model.arrays import Floats

LAPACK_ABOVE = 128  # states
_SPIKE = np.eye(2 * LANES + 1)[LANES].copy()


@routine
def invert(mixed: Floats, states: int, inverse: Floats) -> None:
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
