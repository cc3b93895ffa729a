"""Gymnasium environments that have a transition table."""

import warnings
from collections.abc import Mapping
from typing import Any

from phibench.model.errors import InputError, located, missing_extra, require
from phibench.model.mdps.mdp import MDP
from phibench.model.runs.randomness import seeded_globals


def gymnasium(
    id: str,
    gamma: float | None = None,
    options: Mapping[str, Any] | None = None,
    tie_tolerance: float = 0,
    layout: str | None = None,
    seed: int = 0,
) -> MDP:
    """A Gymnasium environment with a table `P`, from its own start distribution.

    `options` are its keyword arguments. A transition that terminates leads to one added state,
    which absorbs with reward 0. Time limits are not modelled. A random model follows from `seed`.
    """
    options = _with_seeded_map(id, dict(options or {}), seed)

    def model() -> MDP:
        with seeded_globals(seed), make(id, options) as env, located(id):
            return MDP(env, gamma=gamma, tie_tolerance=tie_tolerance, layout=layout)

    mdp = model()
    require(
        mdp.digest == model().digest,
        f"{id} is another model each time that it is made. Give it a seed in options.",
    )
    return mdp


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


def _with_seeded_map(id: str, options: dict[str, Any], seed: int) -> dict[str, Any]:
    """Without a map, FrozenLake draws one from the system's entropy. TOML says None as "random"."""
    if "FrozenLake" not in id or options.get("map_name", "4x4") not in (None, "random"):
        return options
    make(id, None).close()  # for its refusals
    from gymnasium.envs.toy_text.frozen_lake import generate_random_map

    desc = options.get("desc")
    return options | {
        "map_name": None,
        "desc": generate_random_map(seed=seed) if desc is None else desc,
    }
