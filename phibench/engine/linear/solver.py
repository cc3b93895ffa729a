"""Choosing a system for a matrix, and using it from Python."""

from collections.abc import Hashable
from typing import Any

import numba
import numpy as np
from scipy import sparse

from phibench.engine.linear import contract
from phibench.engine.linear.dense import ALWAYS_INVERT_UP_TO, Dense, dense_system
from phibench.engine.linear.factored import Factored, factored_system
from phibench.engine.linear.iterative import Iterative, iterative_system
from phibench.engine.linear.pattern import Pattern, lu_pattern
from phibench.engine.linear.rows import sparse_rows
from phibench.engine.native.jit import entry
from phibench.engine.native.lanes import padded
from phibench.model.arrays import Floats, Ints, Matrix

System = Dense | Factored | Iterative
_VECTOR = numba.float64[::1]
_servers: dict[Hashable, Any] = {}  # `_serve`, as compiled for each form of system


def pattern_of(rows: Matrix, first: Ints) -> Pattern | None:
    """The pattern of sparse factors, where they are worth having. It serves any subset of rows."""
    return lu_pattern(rows, first) if sparse.issparse(rows) else None


def system_for(rows: Matrix, discount: float, first: Ints, pattern: Pattern | None) -> System:
    """A system, with its own work space, for T = discount·rows."""
    if not sparse.issparse(rows):
        return dense_system(rows, discount, first)
    compressed = sparse_rows(rows, discount, first)
    return (
        iterative_system(compressed, discount)
        if pattern is None
        else factored_system(compressed, pattern)
    )


def gains_from_guess(system: System) -> bool:
    """Whether solves start from the guess that they are given."""
    if isinstance(system, Dense):
        return len(system.first) - 1 > ALWAYS_INVERT_UP_TO
    return isinstance(system, Iterative)


def form_of(system: System) -> Hashable:
    """Equal for two systems that the same compiled code serves; far quicker than numba's types."""
    return (
        system.approximation.weight.dtype
        if isinstance(system, Iterative)
        else type(system).__name__
    )


class Solver:
    """Solves (I − T_π)x = b for one policy after another."""

    def __init__(self, system: System) -> None:
        self._system = system
        if form_of(system) not in _servers:
            types = numba.typeof(system), _VECTOR, _VECTOR, _VECTOR, numba.boolean
            _servers[form_of(system)] = entry(_serve, types)
        self._policy = np.empty(0)

    def set_policy(self, policy: Floats) -> None:
        self._policy = np.array(policy, dtype=float).ravel()

    def solve(self, b: Floats, transposed: bool = False) -> Floats:
        """For b of any sign: the contract's accuracy holds for each sign's part."""
        x = self._solve_positive(np.maximum(b, 0), transposed)
        return x - self._solve_positive(np.maximum(-b, 0), transposed)

    def _solve_positive(self, b: Floats, transposed: bool) -> Floats:
        largest = b.max()
        if largest == 0:
            return np.zeros(len(b))
        scaled, x = padded(len(b)), padded(len(b))
        unit = 2.0 ** np.frexp(largest)[1]
        scaled[: len(b)] = b / unit
        _servers[form_of(self._system)](self._system, self._policy, scaled, x, transposed)
        self._policy = np.empty(0)
        return x[: len(b)] * unit


def _serve(system: System, new_policy: Floats, b: Floats, x: Floats, transposed: bool) -> None:
    if len(new_policy):
        contract.set_policy(system, new_policy)
    contract.solve(system, b, x, transposed)
