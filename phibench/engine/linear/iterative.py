"""Sparse systems whose factors would fill in: Gauss–Seidel sweeps, with Krylov corrections between.

A correction is rough, and accurate only relative to the largest entry. The sweeps are exact and
have the last word: they end when no state changes, relative to its own size.
"""

from typing import NamedTuple

import numpy as np

from phibench.engine.linear import contract
from phibench.engine.linear.krylov import (
    Approximation,
    bicgstab,
    blank_approximation,
    fill_approximation,
)
from phibench.engine.linear.rows import SparseRows, add_residual, multiply, pairs_of, row_times
from phibench.engine.native.jit import implements, routine, unsigned
from phibench.model.arrays import Floats

MOST_CORRECTIONS = 100  # after which sweeps alone are sure to converge
UNDISCOUNTED_SWEEPS = 2000  # without a discount they are not, and the solve gives up
GAUSS_SEIDEL_SHARE = 0.6  # of the horizon, that its slowest mode takes in sweeps
SINGLE_PRECISION_UP_TO = 0.98  # of the discount; nearer to 1, its restarts cost more than it saves


class Iterative(NamedTuple):
    rows: SparseRows
    policy: Floats
    leave: Floats  # per state: 1 − T_π(s, s)
    swept: Floats
    approximation: Approximation
    discount: float


def iterative_system(rows: SparseRows, discount: float, merges: bool) -> Iterative:
    pairs, states = len(rows.leak), len(rows.leak) // rows.actions
    precision = np.float32 if discount <= SINGLE_PRECISION_UP_TO else np.float64
    approximation = blank_approximation(rows, precision, merges)
    return Iterative(
        rows, np.zeros(pairs), np.zeros(states), np.zeros(states), approximation, discount
    )


@implements(contract.set_policy, Iterative)
def set_policy(system: Iterative, policy: Floats) -> None:
    for pair in range(len(policy)):
        system.policy[pair] = policy[pair]
    fill_approximation(system.approximation, system.rows, policy, system.leave)


@implements(contract.solve, Iterative)
def solve(system: Iterative, b: Floats, x: Floats, transposed: bool) -> None:
    swept, leave, corrections = system.swept, system.leave, 0
    change, correction = system.approximation.vectors[0], system.approximation.vectors[1]
    for _ in range(UNDISCOUNTED_SWEEPS if system.discount == 1 else 2**62):
        _sweep(system, b, x, transposed)
        largest = excess = 0.0  # among the states that have not settled
        for s in range(len(swept)):
            moved = abs(swept[s] - x[s])
            allowed = (contract.TOLERANCE * swept[s] + contract.NEGLIGIBLE) / leave[s]
            if moved > allowed:
                largest, excess = max(largest, moved), max(excess, moved / allowed)
        helps = False
        if largest > 0 and corrections < MOST_CORRECTIONS:
            corrections += 1
            for s in range(len(swept)):
                # A far larger change is a settled state's rounding, which would drown the rest.
                change[s] = (swept[s] - x[s]) / largest if abs(swept[s] - x[s]) <= largest else 0
            boost = _boost(system, transposed)
            helps = bicgstab(system.approximation, 0.3 / excess, boost, transposed)
        for s in range(len(swept)):
            x[s] = max(x[s] + largest * correction[s], 0.0) if helps else swept[s]
        if largest == 0:
            return
    for s in range(len(swept)):
        x[s] = np.nan


@routine
def _boost(system: Iterative, transposed: bool) -> float:
    """None where some states are far below the others: a constant's rounding would drown them."""
    least, most = np.inf, 0.0
    for value in system.swept:
        least, most = min(least, value), max(most, value)
    if system.discount == 1 or least < 1e-6 * most:
        return 0.0
    return max((1.0 if transposed else GAUSS_SEIDEL_SHARE) / (1 - system.discount) - 1, 0.0)


implements(contract.improve, Iterative)(add_residual)


@implements(contract.expect, Iterative)
def expect(system: Iterative, x: Floats, out: Floats) -> None:
    multiply(system.rows, x, out)


@routine
def _sweep(system: Iterative, b: Floats, x: Floats, transposed: bool) -> None:
    """From x into `swept`: Gauss–Seidel, or Jacobi for the transpose."""
    rows, policy, leave, swept, _, _ = system
    _, start, successor, weight, _ = rows
    one = unsigned(1)
    for s in range(len(swept)):
        swept[s] = b[s] if transposed else x[s]
    for s in range(len(swept)):
        total = b[s]
        for pair in pairs_of(rows, s):
            if policy[pair] > 0 and transposed:
                for entry in range(start[pair], start[pair + one]):
                    swept[successor[entry]] += policy[pair] * x[s] * weight[entry]
            elif policy[pair] > 0:
                total += policy[pair] * row_times(
                    weight, successor, start[pair], start[pair + one], swept
                )
        if not transposed:
            swept[s] = max(x[s] + (total - x[s]) / leave[s], 0.0)
    if transposed:
        for s in range(len(swept)):
            swept[s] = max(x[s] + (swept[s] - x[s]) / leave[s], 0.0)
