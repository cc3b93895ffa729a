"""Sparse systems whose factors would fill in: BiCGSTAB over Gauss–Seidel sweeps.

Krylov methods are accurate only relative to the largest entry, so plain sweeps always have the
last word: they end when no state changes, relative to its own size.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phibench.engine.jit import implements, kernel, routine
from phibench.engine.linear import contract
from phibench.engine.linear.rows import SparseRows, multiply
from phibench.model.arrays import Floats

TOLERANCE = 1e-13  # of each state's change in a sweep, relative to its value
MOST_RESTARTS = 8
MOST_KRYLOV_STEPS = 300
SWEEPS_BETWEEN_RESTARTS = 4


class Iterative(NamedTuple):
    rows: SparseRows
    start: NDArray[np.uint64]  # per state: its first entry
    mixed: Floats  # per entry: T_π, with 0 on the diagonal
    reciprocal: Floats  # per state: 1 / (1 − T_π(s, s))
    vectors: Floats  # work space


def iterative_system(rows: SparseRows) -> Iterative:
    states = len(rows.first) - 1
    mixed = np.zeros(len(rows.weight))
    return Iterative(rows, rows.start[rows.first], mixed, np.zeros(states), np.zeros((8, states)))


@implements(contract.set_policy, Iterative)
def set_policy(system: Iterative, policy: Floats) -> None:
    rows = system.rows
    for s in range(len(system.reciprocal)):
        stay = 0.0
        for pair in range(rows.first[s], rows.first[s + 1]):
            for entry in range(rows.start[pair], rows.start[pair + np.uint64(1)]):
                weight = policy[pair] * rows.weight[entry]
                if rows.successor[entry] == s:
                    stay, weight = stay + weight, 0.0
                system.mixed[entry] = weight
        system.reciprocal[s] = 1.0 / (1.0 - stay)


@implements(contract.solve, Iterative)
def solve(system: Iterative, b: Floats, x: Floats, transposed: bool) -> None:
    swept, change = system.vectors[0], system.vectors[1]
    sweeps = 0
    while True:
        _sweep(system, b, x, swept, transposed)
        settled = True
        for s in range(len(swept)):
            change[s] = swept[s] - x[s]
            settled &= not abs(change[s]) > TOLERANCE * abs(swept[s]) + contract.NEGLIGIBLE
        restarts, since = divmod(sweeps, SWEEPS_BETWEEN_RESTARTS)
        if settled or since or restarts >= MOST_RESTARTS or not _bicgstab(system, x, transposed):
            for s in range(len(swept)):
                x[s] = swept[s]
        if settled:
            return
        sweeps += 1


@implements(contract.expect, Iterative)
def expect(system: Iterative, x: Floats, out: Floats) -> None:
    multiply(system.rows, x, out)


@routine
def _sweep(system: Iterative, b: Floats, x: Floats, out: Floats, transposed: bool) -> None:
    """One step of the fixed-point map: Gauss–Seidel, or Jacobi for the transpose."""
    start, successor, mixed = system.start, system.rows.successor, system.mixed
    for s in range(len(out)):
        out[s] = b[s] if transposed else x[s]
    if transposed:
        for s in range(len(out)):
            for entry in range(start[s], start[s + 1]):
                out[successor[entry]] += mixed[entry] * x[s]
        for s in range(len(out)):
            out[s] *= system.reciprocal[s]
        return
    for s in range(len(out)):
        total = b[s]
        for entry in range(start[s], start[s + 1]):
            total += mixed[entry] * out[successor[entry]]
        out[s] = total * system.reciprocal[s]


@kernel
def _apply(system: Iterative, x: Floats, out: Floats, transposed: bool) -> None:
    """out = (I − G)x, where G is the linear part of a sweep."""
    _sweep(system, system.vectors[7], x, out, transposed)
    for s in range(len(out)):
        out[s] = x[s] - out[s]


@kernel
def _dot(a: Floats, b: Floats, unit: float) -> float:
    """In units that keep the squares of tiny entries from underflowing."""
    total = 0.0
    for s in range(len(a)):
        total += (a[s] * unit) * (b[s] * unit)
    return total


@routine
def _bicgstab(system: Iterative, x: Floats, transposed: bool) -> bool:
    """Move x towards the fixed point, given its residual. Return whether that helped."""
    vectors = system.vectors
    swept, r, shadow, p, v = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    t, moved = vectors[5], vectors[6]
    largest = contract.NEGLIGIBLE
    for s in range(len(r)):
        shadow[s], p[s], moved[s] = r[s], r[s], x[s]
        largest = max(largest, abs(r[s]))
    unit = 1.0 / largest
    rho = initial = remaining = _dot(r, r, unit)
    goal = (0.1 * TOLERANCE) ** 2 * _dot(swept, swept, unit)
    for _ in range(MOST_KRYLOV_STEPS):
        if not remaining > goal:
            break
        _apply(system, p, v, transposed)
        alpha = rho / _dot(shadow, v, unit)
        if not np.isfinite(alpha):
            break
        for s in range(len(r)):
            moved[s] += alpha * p[s]
            r[s] -= alpha * v[s]
        remaining = _dot(r, r, unit)
        if not remaining > goal:
            break
        _apply(system, r, t, transposed)
        omega = _dot(t, r, unit) / _dot(t, t, unit)
        for s in range(len(r)):
            moved[s] += omega * r[s]
            r[s] -= omega * t[s]
        remaining, previous, rho = _dot(r, r, unit), rho, _dot(shadow, r, unit)
        beta = rho / previous * alpha / omega
        for s in range(len(r)):
            p[s] = r[s] + beta * (p[s] - omega * v[s])
    if not remaining < initial:
        return False
    for s in range(len(r)):
        x[s] = max(moved[s], 0.0)
    return True
