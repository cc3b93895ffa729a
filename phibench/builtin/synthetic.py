"""MDPs drawn at random."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from phibench.model.arrays import Ints, require_memory
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP, checked_discount


def random(states: int = 50, actions: int = 10, gamma: float = 0.7, seed: int = 0) -> MDP:
    """Dense, with P and r uniform on [0, 1] and P normalised: the paper's Figure 3."""
    _require_size(states, actions, states, gamma)
    rng = np.random.default_rng(seed)
    P = rng.random((states, actions, states))
    P /= P.sum(axis=2, keepdims=True)
    return MDP(P, rng.random((states, actions)), gamma, layout="sas")


def garnet(
    states: int = 100, actions: int = 5, branching: int = 5, gamma: float = 0.9, seed: int = 0
) -> MDP:
    """Sparse: each pair has `branching` random successors (Archibald, McKinnon and Thomas 1995).

    Their probabilities are the pieces of [0, 1] cut at uniform points. Rewards are uniform.
    """
    _require_size(states, actions, branching, gamma)
    require(1 <= branching <= states, f"branching must be from 1 to {states}, not {branching}.")
    rng, pairs = np.random.default_rng(seed), states * actions
    successors = _distinct(rng, pairs, branching, states)
    pieces = np.diff(np.sort(rng.random((pairs, branching - 1))), prepend=0, append=1)
    entries = pieces.ravel(), successors.ravel(), np.arange(pairs + 1) * branching
    return MDP(sparse.csr_array(entries, (pairs, states)), rng.random((states, actions)), gamma)


def bandit(
    rewards: Sequence[float] | None = None, arms: int | None = None, gamma: float = 0, seed: int = 0
) -> MDP:
    """One state, with the given `rewards` or with `arms` uniform ones.

    The default is the paper's Appendix E.4: two arms that pay 1 and 0.
    """
    require(rewards is None or arms is None, "give rewards or arms, not both.")
    if arms is not None:
        _require_size(1, arms, 1, gamma)
        rewards = np.random.default_rng(seed).random(arms).tolist()
    rewards = (1.0, 0.0) if rewards is None else rewards
    require(len(rewards), "rewards must not be empty.")
    return MDP(np.ones((len(rewards), 1)), [rewards], gamma)


def _require_size(states: int, actions: int, successors: int, gamma: float) -> None:
    checked_discount(gamma)
    require(states >= 1, f"states must be at least 1, not {states}.")
    require(actions >= 1, f"there must be at least 1 action, not {actions}.")
    require_memory(states, actions, states * actions * successors)


def _distinct(rng: np.random.Generator, rows: int, count: int, below: int) -> Ints:
    """For each row, `count` different integers, by Floyd's algorithm where it is the faster."""
    if count > 64:
        return np.array([rng.choice(below, count, replace=False) for _ in range(rows)])
    chosen = np.empty((rows, count), np.int64)
    for column, top in enumerate(range(below - count, below)):
        draw = rng.integers(top + 1, size=rows)
        chosen[:, column] = np.where((chosen[:, :column] == draw[:, None]).any(axis=1), top, draw)
    return chosen
