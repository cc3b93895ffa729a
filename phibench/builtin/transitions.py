"""An MDP from a list of transitions: state, action, next state, probability, reward."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.mdps.forms.transitions import Transitions
from phibench.model.mdps.mdp import MDP

Transition = tuple[int, int, int, float, float]


def from_transitions(
    transitions: Iterable[Transition],
    states: Sequence[Any],
    actions: Sequence[Any],
    gamma: float,
    **options: Any,
) -> MDP:
    """Repeated transitions add up. `states` and `actions` are labels; `options` go to MDP."""
    table: Any = np.fromiter(transitions, np.dtype((float, 5)))
    state, action, successor = table[:, :3].T.astype(np.int64)
    parts = Transitions(states, actions, state, action, successor, table[:, 3], table[:, 4]).parts()
    return MDP(parts.rows, parts.r, gamma, states=states, actions=actions, **options)


def uniform_over(starts: Sequence[int], states: int) -> Floats | None:
    """μ for these start states, or None if there are none."""
    return np.bincount(starts, minlength=states) / len(starts) if len(starts) else None
