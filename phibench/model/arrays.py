"""Array types, and the limit on their size."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
import psutil
from numpy.typing import NDArray

from phibench.model.errors import require

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a 2-D NumPy array or a SciPy CSR array

# What a run holds at its peak: the model, its discounted copy and the engine's work space.
BYTES_PER_TRANSITION = 32
BYTES_PER_PAIR = 240


def require_memory(states: int, actions: int, transitions: int) -> None:
    """Refuse a model that cannot be run in this machine's memory, before it is allocated."""
    require_bytes(
        BYTES_PER_TRANSITION * transitions + BYTES_PER_PAIR * states * actions,
        f"a model with {states:,} states, {actions:,} actions and {transitions:,} transitions",
    )


def require_bytes(needed: int, subject: str) -> None:
    require(
        needed <= _memory(),
        f"{subject} needs about {needed / 2**30:,.1f} GiB of memory, and this machine has "
        f"{_memory() / 2**30:.1f} GiB. Use a smaller or a sparser model.",
    )


@cache
def _memory() -> int:
    return psutil.virtual_memory().total
