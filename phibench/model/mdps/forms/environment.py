"""A model from an environment object, such as Gymnasium's, that holds its own table P."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from phibench.model.errors import InputError, require
from phibench.model.mdps.forms.arrays import from_arrays
from phibench.model.mdps.forms.layout import is_per_action
from phibench.model.mdps.forms.outcomes import listed_outcomes
from phibench.model.mdps.forms.parts import Grid, Hints, Parts

_STARTS = ("initial_state_distrib", "isd")
_REWARDS = ("R", "r", "rewards")
# Gymnasium's wrappers whose `step` and `reset` leave the transitions and the rewards alone.
_HARMLESS = {
    "Wrapper",
    "ObservationWrapper",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "TimeLimit",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
}


def is_environment(thing: Any) -> bool:
    return hasattr(thing, "step") or any(_own(layer, "P") is not None for layer in _layers(thing))


def from_environment(env: Any, hints: Hints) -> Parts:
    layers = list(_layers(env))
    depth = next((at for at, layer in enumerate(layers) if _own(layer, "P") is not None), None)
    if depth is None:
        raise InputError('it has no transition table P. Train on it with kind = "neural".')
    require(
        not _first(layers, ("fickle_passenger",)),
        "a fickle passenger is not part of Taxi's transition table. Leave that option out.",
    )
    changes = [change for layer in reversed(layers[:depth]) if (change := _reward_change(layer))]
    holder, P = layers[depth], layers[depth].P
    if is_per_action(P) or (getattr(P, "ndim", 0) in (2, 3) and P.dtype.kind in "biuf"):
        parts = _from_probabilities(P, _first(layers[depth:], _REWARDS), hints)
        require(not changes, "a wrapper changes its rewards. Put the changed ones in R instead.")
    else:
        parts = _from_table(holder, changes)
    parts.mu, parts.grid = _first(layers, _STARTS), _grid(holder)
    if parts.mu is None:
        parts.notes.append(f"It has no {' or '.join(_STARTS)}, so μ is uniform unless it is given.")
    if limit := _first(layers, ("_max_episode_steps",)):
        parts.notes.append(f"Its time limit of {limit:,} steps is not modelled.")
    return parts


def _layers(env: Any) -> Iterator[Any]:
    """The wrappers from the outside in, and then the environment."""
    while env is not None:
        yield env
        env = _own(env, "env")


def _own(layer: Any, name: str) -> Any:
    """An attribute, but none that an old Gym wrapper only passes on."""
    is_own = name in getattr(layer, "__dict__", ()) or hasattr(type(layer), name)
    return getattr(layer, name) if is_own else None


def _first(layers: list[Any], names: tuple[str, ...]) -> Any:
    found = (_own(layer, name) for layer in layers for name in names)
    return next((value for value in found if value is not None), None)


def _reward_change(wrapper: Any) -> Callable[[float], float] | None:
    """What it does to a reward. Anything else that it may do to the model is refused."""
    classes = type(wrapper).__mro__
    owners = {
        next((kind.__name__ for kind in classes if name in vars(kind)), "Wrapper")
        for name in ("step", "reset")
    }
    if owners <= _HARMLESS:
        return None
    if owners - _HARMLESS == {"RewardWrapper"} and _depends_on_reward_alone(wrapper):
        return wrapper.reward
    raise InputError(
        f"its wrapper {type(wrapper).__name__} may change rewards or transitions in ways that the "
        "table P does not show. Remove it, use TransformReward, or give it a P of its own."
    )


def _depends_on_reward_alone(wrapper: Any) -> bool:
    """A user's own `reward` method may look at the environment's state."""
    return type(wrapper).reward.__qualname__ == "TransformReward.reward"


def _from_table(env: Any, changes: list[Callable[[float], float]]) -> Parts:
    transitions, done = listed_outcomes(env.P, keeps_last_states=False)
    first_state, first_action = (
        int(getattr(getattr(env, space, None), "start", 0))
        for space in ("observation_space", "action_space")
    )
    require(
        isinstance(env.P, Mapping) or not first_state,
        f"its states start at {first_state}, and its P is a list. Make P a dict by state.",
    )
    if first_action and transitions.actions == list(range(env.action_space.n)):
        transitions = replace(transitions, actions=[first_action + a for a in transitions.actions])
    for change in changes:
        rewards, index = np.unique(transitions.reward, return_inverse=True)
        changed = np.array([change(reward) for reward in rewards.tolist()], float)
        transitions = replace(transitions, reward=changed[index])
    return transitions.ending(done, "end").parts()


def _from_probabilities(P: Any, r: Any, hints: Hints) -> Parts:
    require(r is not None, "its P holds probabilities alone. Give it rewards R, or use MDP(P, r).")
    parts = from_arrays(P, r, hints)
    parts.notes.append("Its P does not say when an episode ends: only absorbing states end one.")
    return parts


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
