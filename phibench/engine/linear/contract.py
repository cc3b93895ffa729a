"""What the loop needs from a linear system. Each kind of system implements all of it.

A system holds T = γP with one row per pair, that of (s, a) being s·A + a. Vectors come from
`lanes.padded`.
"""

from typing import Any

from phibench.model.arrays import Floats

# Entries below this, in a solution scaled to about 1, need not be accurate.
NEGLIGIBLE = 1e-290
TOLERANCE = 1e-13  # of each state's residual, relative to its value


def set_policy(system: Any, policy: Floats) -> None:
    """Make T_π the mixture of each state's rows, weighted by `policy`."""
    raise NotImplementedError


def solve(system: Any, b: Floats, x: Floats, transposed: bool) -> None:
    """Solve (I − T_π)x = b, or its transpose, for b ≥ 0, starting from the guess in `x`.

    Each entry is accurate relative to its own size, however small it is next to the others. A
    system that is singular, or nearly, gives NaN or a huge x.
    """
    raise NotImplementedError


def improve(system: Any, residual: Floats, x: Floats) -> None:
    """Correct x for its residual, roughly and cheaply. The policy set last may be an old one."""
    raise NotImplementedError


def expect(system: Any, x: Floats, out: Floats) -> None:
    """out = Tx, for every pair."""
    raise NotImplementedError
