"""BiCGSTAB over a rough copy of T_π: without the improbable pairs, and mostly in single precision.

A pass is bound by memory, so the copy takes half the time or less. It only has to give a
correction to a few digits.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.linear.rows import SparseRows, pairs_of
from phibench.engine.native.jit import kernel, reordering, routine, unsigned
from phibench.model.arrays import Floats, Ints

MOST_STEPS = 1000


class Approximation(NamedTuple):
    """T_π in compressed rows, without its diagonal."""

    start: NDArray[np.uint64]  # per state
    successor: NDArray[np.uint32]  # per entry
    weight: Any  # per entry
    reciprocal: Any  # per state: 1 / (1 − T_π(s, s))
    vectors: Any  # the right side, the solution, and work space
    place: Ints  # per state: its entry in the row being filled; empty if repeats are too few
    deepest: float  # reduction of the residual, in one call
    faint: float  # the probability below which a pair is left out


def blank_approximation(rows: SparseRows, dtype: type[np.floating], merges: bool) -> Approximation:
    """`merges` says whether a state's actions share enough successors to add them up."""
    states, eps = len(rows.leak) // rows.actions, float(np.finfo(dtype).eps)
    return Approximation(
        start=np.zeros(states + 1, np.uint64),
        successor=np.zeros_like(rows.successor),
        weight=np.empty(len(rows.weight), dtype),
        reciprocal=np.zeros(states, dtype),
        vectors=np.zeros((6, states), dtype),
        place=np.zeros(states if merges else 0, np.int64),
        deepest=max(25 * eps, 1e-12),
        faint=8 * eps,
    )


@routine
def fill_approximation(
    approximation: Approximation, rows: SparseRows, policy: Floats, leave: Floats
) -> None:
    """Also put 1 − T_π(s, s) in `leave`."""
    start, successors, weights, reciprocal, _, place, _, faint = approximation
    size, one = unsigned(0), unsigned(1)
    for s in range(len(leave)):
        stay = 0.0
        for pair in pairs_of(rows, s):
            if policy[pair] <= faint:
                continue
            for entry in range(rows.start[pair], rows.start[pair + one]):
                weight, successor = policy[pair] * rows.weight[entry], rows.successor[entry]
                at = unsigned(place[successor]) if len(place) else size
                if successor == s:
                    stay += weight
                elif start[s] <= at < size and successors[at] == successor:
                    weights[at] += weight
                else:
                    weights[size], successors[size] = weight, successor
                    if len(place):
                        place[successor] = size
                    size += one
        start[s + 1], leave[s], reciprocal[s] = size, 1 - stay, 1 / (1 - stay)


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
    goal = initial * max(reduction, approximation.deepest) ** 2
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
