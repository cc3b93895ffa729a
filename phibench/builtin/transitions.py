"""An MDP from a list of transitions: state, action, next state, probability, reward."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from phibench.model.arrays import Floats, Ints, require_memory
from phibench.model.errors import InputError
from phibench.model.mdps.mdp import MDP

Transition = tuple[int, int, int, float, float]


def from_transitions(
    transitions: Iterable[Transition],
    states: Sequence[Any],
    actions: Sequence[Any],
    gamma: float,
    **options: Any,
) -> MDP:
    """As `from_columns`, one transition at a time."""
    table: Any = np.fromiter(transitions, np.dtype((float, 5)))
    state, action, successor = table[:, :3].T.astype(np.int64)
    columns = state, action, successor, table[:, 3], table[:, 4]
    return from_columns(*columns, states, actions, gamma, **options)


def from_columns(
    state: Ints,
    action: Ints,
    successor: Ints,
    probability: Floats,
    reward: Floats,
    states: Sequence[Any],
    actions: Sequence[Any],
    gamma: float,
    **options: Any,
) -> MDP:
    """Repeated transitions add up. `states` and `actions` are labels; `options` go to MDP."""
    require_memory(len(states), len(actions), len(state))
    if (probability < 0).any():  # now, before a repeated transition can hide it
        at = probability.argmin()
        where = f"state {states[state[at]]}, action {actions[action[at]]}"
        raise InputError(f"{where} has a negative probability.")
    pair, pairs = state * len(actions) + action, len(states) * len(actions)
    rows = sparse.csr_array((probability, (pair, successor)), shape=(pairs, len(states)))
    total = np.bincount(pair, probability, pairs)
    with np.errstate(invalid="ignore"):
        summed = np.bincount(pair, np.where(probability > 0, probability * reward, 0), pairs)
        r = np.where(total > 0, summed / total, 0.0).reshape(len(states), len(actions))
    return MDP(rows, r, gamma, states=states, actions=actions, **options)


def uniform_over(starts: Sequence[int], states: int) -> Floats | None:
    """μ for these start states, or None if there are none."""
    return np.bincount(starts, minlength=states) / len(starts) if len(starts) else None
