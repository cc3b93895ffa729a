"""Single-product inventory control with lost sales (Puterman 1994, section 3.2)."""

from collections.abc import Callable

import numpy as np
from scipy.special import pdtrc

from phibench import MDP, hookimpl

LARGEST_CAPACITY = 500


def inventory(
    capacity: int = 20,
    demand: float = 4.0,
    price: float = 8.0,
    unit_cost: float = 2.0,
    order_cost: float = 4.0,
    holding_cost: float = 1.0,
    gamma: float = 0.95,
) -> MDP:
    """Order stock, then sell what a Poisson demand asks for. An order must fit."""
    if not 1 <= capacity <= LARGEST_CAPACITY or demand < 0:
        raise ValueError(f"capacity must be from 1 to {LARGEST_CAPACITY}, and demand 0 or more")
    levels = np.arange(capacity + 1)
    at_least = np.append(1, pdtrc(levels, demand))  # P(demand ≥ n), for n from 0 to capacity + 1
    sold = levels[:, None] - levels  # by stock after ordering, and stock left
    leaves = np.where(sold >= 0, at_least[sold] - at_least[sold + 1], 0)
    leaves[:, 0] = at_least[levels]
    takings = price * (leaves * sold).sum(axis=1) - holding_cost * levels

    stocked = levels[:, None] + levels  # by stock and order
    fits, stocked = stocked <= capacity, np.minimum(stocked, capacity)
    r = takings[stocked] - unit_cost * levels - order_cost * (levels > 0)
    return MDP(leaves[stocked], np.where(fits, r, -np.inf), gamma, layout="sas")


@hookimpl
def phibench_environments() -> dict[str, Callable[..., MDP]]:
    return {"inventory": inventory}
