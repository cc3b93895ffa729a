"""BiCGSTAB over a rough copy of T_π: single precision, and without the improbable pairs.

A pass is bound by memory, so the copy takes half the time or less. It only has to give a
correction to a few digits.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.linear.rows import SparseRows, pairs_of
from phibench.engine.native.jit import kernel, reordering, routine, unsigned
from phibench.model.arrays import Floats

MOST_STEPS = 500
DEEPEST_REDUCTION = 3e-6  # of the residual, in one call


class Approximation(NamedTuple):
    """T_π in compressed rows, without its diagonal."""

    start: NDArray[np.uint64]  # per state
    successor: NDArray[np.uint32]  # per entry
    weight: Any  # per entry
    reciprocal: Any  # per state: 1 / (1 − T_π(s, s))
    vectors: Any  # the right side, the solution, and work space
    faint: float  # the probability below which a pair is left out


def blank_approximation(rows: SparseRows, dtype: type[np.floating]) -> Approximation:
    states = len(rows.leak) // rows.actions
    entries = np.empty_like(rows.successor), np.empty(len(rows.weight), dtype)
    per_state = np.zeros(states, dtype), np.zeros((6, states), dtype)
    return Approximation(
        np.zeros(states + 1, np.uint64), *entries, *per_state, 8 * float(np.finfo(dtype).eps)
    )


@routine
def fill_approximation(
    approximation: Approximation, rows: SparseRows, policy: Floats, leave: Floats
) -> None:
    """Also put 1 − T_π(s, s) in `leave`."""
    size, one = unsigned(0), unsigned(1)
    for s in range(len(leave)):
        stay = 0.0
        for pair in pairs_of(rows, s):
            if policy[pair] > approximation.faint:
                for entry in range(rows.start[pair], rows.start[pair + one]):
                    weight, successor = policy[pair] * rows.weight[entry], rows.successor[entry]
                    if successor == s:
                        stay += weight
                    else:
                        approximation.weight[size], approximation.successor[size] = (
                            weight,
                            successor,
                        )
                        size += one
        approximation.start[s + 1], leave[s], approximation.reciprocal[s] = (
            size,
            1 - stay,
            1 / (1 - stay),
        )


@routine
def bicgstab(
    approximation: Approximation, reduction: float, boost: float, transposed: bool
) -> bool:
    """Solve (I − G)x = r, for G the linear part of a sweep. Return whether the residual fell.

    The slowest mode is nearly constant. Adding `boost` times its mean to each vector takes it out.
    """
    vectors = approximation.vectors
    r, x, shadow, p, v, t = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4], vectors[5]
    for s in range(len(r)):
        shadow[s], p[s], x[s] = r[s], r[s], 0
    rho = initial = remaining = _dot(r, r)
    goal = initial * max(reduction, DEEPEST_REDUCTION) ** 2
    for _ in range(MOST_STEPS):
        _apply(approximation, p, _lift(p, boost), v, transposed)
        alpha = rho / _dot(shadow, v)
        if not np.isfinite(alpha):
            break
        remaining = _move(x, r, alpha, p, v)
        if not remaining > goal:
            break
        _apply(approximation, r, _lift(r, boost), t, transposed)
        omega = _dot(t, r) / _dot(t, t)
        remaining = _move(x, r, omega, r, t)
        if not remaining > goal:
            break
        previous, rho = rho, _dot(shadow, r)
        beta = rho / previous * alpha / omega
        for s in range(len(r)):
            p[s] = r[s] + beta * (p[s] - omega * v[s])
    lift = _lift(x, boost)
    for s in range(len(x)):
        x[s] += lift
    return remaining < initial


@reordering
def _lift(x: Any, boost: float) -> Any:
    total = 0.0
    for s in range(len(x)):
        total += x[s]
    return x.dtype.type(boost * total / len(x))


@reordering
def _apply(approximation: Approximation, x: Any, lift: Any, out: Any, transposed: bool) -> None:
    """out = (I − G)(x + lift)."""
    start, successor, weight, reciprocal = approximation[:4]
    if transposed:
        for s in range(len(x)):
            out[s] = 0
        for s in range(len(x)):
            for entry in range(start[s], start[s + 1]):
                out[successor[entry]] += weight[entry] * (x[s] + lift)
        for s in range(len(x)):
            out[s] = x[s] + lift - out[s] * reciprocal[s]
        return
    for s in range(len(x)):
        out[s] = x[s] + lift
    for s in range(len(x)):
        total = x.dtype.type(0)
        for entry in range(start[s], start[s + 1]):
            total += weight[entry] * out[successor[entry]]
        out[s] = total * reciprocal[s]
    for s in range(len(x)):
        out[s] = x[s] + lift - out[s]


@reordering
def _dot(a: Any, b: Any) -> float:
    total = 0.0
    for s in range(len(a)):
        total += np.float64(a[s]) * b[s]
    return total


@kernel
def _move(x: Any, r: Any, length: float, direction: Any, image: Any) -> float:
    """Step x along `direction`, whose product is `image`. Return the new residual's square."""
    for s in range(len(x)):
        x[s] += length * direction[s]
    for s in range(len(x)):
        r[s] -= length * image[s]
    return _dot(r, r)
