"""A Gymnasium environment, as a task to train on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phibench.builtin.gym import make
from phibench.model.errors import InputError, require
from phibench.model.networks.network import Spaces

MOST_INPUTS = 10_000


@dataclass(frozen=True)
class Task:
    id: str
    options: dict[str, Any]

    def make(self) -> Any:
        return make(self.id, {"disable_env_checker": True, **self.options})

    def spaces(self) -> Spaces:
        from gymnasium.spaces import Box, Discrete

        with self.make() as env:
            observations, actions = env.observation_space, env.action_space
        for role, space in {"observation": observations, "action": actions}.items():
            if not isinstance(space, Box | Discrete):
                raise InputError(
                    f"{self.id} has a {type(space).__name__} {role} space. "
                    "Only Box and Discrete spaces are supported."
                )
        inputs, outputs = (int(getattr(s, "n", np.prod(s.shape))) for s in (observations, actions))
        require(
            inputs <= MOST_INPUTS, f"{self.id} has {inputs:,} inputs, too many for a perceptron."
        )
        seen, acted = (
            int(s.start) if isinstance(s, Discrete) else None for s in (observations, actions)
        )
        low, high = (actions.low.tolist(), actions.high.tolist()) if acted is None else ([], [])
        return Spaces(inputs, outputs, seen, acted, low, high)
