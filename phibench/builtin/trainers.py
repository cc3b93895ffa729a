"""The algorithms of `kind = "neural"` experiments, with their hyperparameters."""

from collections.abc import Callable, Sequence
from typing import Any

from phibench.hookspecs import hookimpl
from phibench.model.errors import require
from phibench.model.networks.trainer import Trainer


def on_policy(
    learning_rate: float = 6e-4,
    envs: int = 8,
    batch: int = 2048,
    epochs: int = 10,
    minibatch: int = 256,
    hidden: Sequence[int] = (64, 64),
    gamma: float | None = None,
    gae_lambda: float = 0.95,
    value_weight: float = 0.5,
) -> Trainer:
    """Neural: rollouts, GAE, and equation (2) plus a value loss. Give it a ϕ."""
    shape = envs, batch, epochs, minibatch, learning_rate, tuple(hidden)
    return Trainer(*shape, gamma, gae_lambda, value_weight)


def ppo(
    clip: float = 0.2,
    learning_rate: float = 1.2e-3,
    envs: int = 8,
    batch: int = 2048,
    epochs: int = 10,
    minibatch: int = 256,
    hidden: Sequence[int] = (64, 64),
    gamma: float | None = None,
    gae_lambda: float = 0.95,
    value_weight: float = 0.5,
) -> Trainer:
    """Neural: the on-policy trainer with PPO's clipped loss (Schulman et al. 2017); no η."""
    shape = envs, batch, epochs, minibatch, learning_rate, tuple(hidden)
    return Trainer(*shape, gamma, gae_lambda, value_weight, clip)


def off_policy(
    learning_rate: float = 1e-3,
    critic_rate: float = 2e-3,
    envs: int = 2,
    batch: int = 250,
    buffer: int = 200_000,
    states: int = 1024,
    actions: int = 8,
    epochs: int = 1,
    minibatch: int = 256,
    hidden: Sequence[int] = (64, 64),
    gamma: float | None = None,
    tau: float = 0.01,
) -> Trainer:
    """Neural: a replay buffer, a critic by temporal differences, and equation (2). Give it a ϕ."""
    require(buffer >= batch, "buffer must be at least batch.")
    require(states >= 1 and actions >= 2, "states must be at least 1, and actions at least 2.")
    require(critic_rate > 0 and 0 < tau <= 1, "critic_rate must be positive, and tau in (0, 1].")
    shape = envs, batch, epochs, minibatch, learning_rate, tuple(hidden)
    replay: dict[str, Any] = {"buffer": buffer, "states": states, "actions": actions}
    return Trainer(*shape, gamma, critic_rate=critic_rate, tau=tau, **replay)


@hookimpl
def phibench_algorithms() -> dict[str, Callable[..., Trainer]]:
    return {"on_policy": on_policy, "off_policy": off_policy, "ppo": ppo}
