"""Where a run starts: μ and the initial policy, as a suite or a caller gives them."""

from typing import Any

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.errors import require, unknown
from phibench.model.mdps.mdp import MDP, distribution

_NAMED = ("uniform", "random")


def with_start(mdp: MDP, mu: Any, seed: int) -> MDP:
    """`mdp` with μ overridden, unless `mu` is None."""
    if mu is None:
        return mdp
    return mdp.with_mu(
        _named(mu, "mu", np.ones(mdp.shape[0]), (seed, 1)) if isinstance(mu, str) else mu
    )


def initial_policy_of(mdp: MDP, given: Any, seed: int) -> Floats | None:
    """Shape (S, A), from a name, one row for all states, or the whole table. None is uniform."""
    if given is None or (isinstance(given, str) and given == "uniform"):
        return None
    if isinstance(given, str):
        return _named(given, "initial_policy", mdp.available, (seed, 2))
    if np.ndim(np.array(given, dtype=object)) == 1:
        row = distribution(given, mdp.shape[1:], "initial_policy") * mdp.available
        require(row.any(axis=1).all(), "initial_policy leaves some state without an action.")
        return row / row.sum(axis=1, keepdims=True)
    policy = distribution(given, mdp.shape, "initial_policy")
    misplaced = (policy > 0) & ~mdp.available
    require(
        not misplaced.any(),
        f"initial_policy gives probability to {mdp.name_of(int(misplaced.argmax()))}, "
        "which is unavailable. Make it 0.",
    )
    return policy


def _named(name: str, role: str, support: Any, seed: tuple[int, int]) -> Floats:
    """A random one is uniform on the simplex, and independent of an MDP drawn from that seed."""
    if name not in _NAMED:
        raise unknown(role, name, _NAMED)
    weights = support * (
        np.random.default_rng(seed).exponential(size=support.shape) if name == "random" else 1.0
    )
    return weights / weights.sum(axis=-1, keepdims=True)
