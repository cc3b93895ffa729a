"""Gymnasium environments that have a transition table."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from phibench.builtin.transitions import Transition, from_transitions
from phibench.model.errors import InputError, missing_extra, require
from phibench.model.mdps.mdp import MDP, Grid


def gymnasium(
    id: str,
    gamma: float | None = None,
    options: Mapping[str, Any] | None = None,
    tie_tolerance: float = 0,
) -> MDP:
    """A Gymnasium environment with a table `P`, from its own start distribution.

    `options` are its keyword arguments. A transition that terminates leads to one added state,
    which absorbs with reward 0.
    """
    with make(id, options) as wrapped:
        env = wrapped.unwrapped
    require(
        hasattr(env, "P"),
        f'{id} has no transition table. Train on it with kind = "neural", or use another.',
    )
    require(
        not getattr(env, "fickle_passenger", False),
        "a fickle passenger is not part of Taxi's transition table. Leave that option out.",
    )
    if gamma is None:
        raise InputError(f"{id} has no discount of its own. Give gamma.")
    table = env.P if isinstance(env.P, Mapping) else dict(enumerate(env.P))
    index = {state: s for s, state in enumerate(sorted(table))}
    end = len(index)

    def transitions() -> Iterator[Transition]:
        for state, s in index.items():
            choices = table[state]
            for a in choices if isinstance(choices, Mapping) else range(len(choices)):
                for probability, successor, reward, terminated in choices[a]:
                    yield s, a, end if terminated else index[successor], probability, reward

    listed = list(transitions())
    states = list(index)
    if any(transition[2] == end for transition in listed):
        states, listed = [*states, "end"], [*listed, (end, 0, end, 1.0, 0.0)]
    start = getattr(env, "initial_state_distrib", None)
    mu = None if start is None else np.pad(np.asarray(start), (0, len(states) - len(start)))
    actions = range(max(transition[1] for transition in listed) + 1)
    return from_transitions(
        listed, states, actions, gamma, mu=mu, grid=_grid(env), tie_tolerance=tie_tolerance
    )


def make(id: str, options: Mapping[str, Any] | None) -> Any:
    """`gymnasium.make`, with its refusals as InputError."""
    try:
        import gymnasium
    except ImportError:
        raise missing_extra("gym", "a Gymnasium environment") from None
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(id, **(options or {}))
    except gymnasium.error.DependencyNotInstalled as error:
        if "mujoco" in str(error).lower():
            raise missing_extra("neural", id) from None
        raise InputError(f"Gymnasium cannot make {id}: {error}") from None
    except (gymnasium.error.Error, ImportError, KeyError, TypeError) as error:
        raise InputError(f"Gymnasium cannot make {id}: {error}") from None


def _grid(env: Any) -> Grid | None:
    kind = type(env).__name__
    if kind == "FrozenLakeEnv":
        rows = [row.tobytes().decode().translate(str.maketrans("FH", ".X")) for row in env.desc]
        moves = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    elif kind == "CliffWalkingEnv":
        rows = ["." * 12] * 3 + ["S" + "X" * 10 + "G"]
        moves = [(-1, 0), (0, 1), (1, 0), (0, -1)]
    else:
        return None
    return Grid(rows, [(y, x) for y, row in enumerate(rows) for x in range(len(row))], moves)
