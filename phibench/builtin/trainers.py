"""The algorithms of `kind = "neural"` experiments, with their hyperparameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from phibench.hookspecs import hookimpl
from phibench.model.errors import require
from phibench.model.networks.trainer import Replay, Trainer


@dataclass(frozen=True)
class ClippedLoss:
    """PPO's. Equal ones share their compiled update, as closures would not."""

    clip: float

    def __call__(self, log_ratio: Any, advantage: Any) -> Any:
        import jax.numpy as jnp

        ratio = jnp.exp(log_ratio)
        clipped = jnp.clip(ratio, 1 - self.clip, 1 + self.clip)
        return -jnp.minimum(ratio * advantage, clipped * advantage)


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
    return Trainer(
        learning_rate=learning_rate,
        envs=envs,
        batch=batch,
        epochs=epochs,
        minibatch=minibatch,
        hidden=tuple(hidden),
        gamma=gamma,
        gae_lambda=gae_lambda,
        value_weight=value_weight,
    )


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
    require(clip > 0, "clip must be positive.")
    return Trainer(
        learning_rate=learning_rate,
        envs=envs,
        batch=batch,
        epochs=epochs,
        minibatch=minibatch,
        hidden=tuple(hidden),
        gamma=gamma,
        gae_lambda=gae_lambda,
        value_weight=value_weight,
        takes_phi=False,
        loss=ClippedLoss(clip),
    )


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
    replay = Replay(buffer=buffer, states=states, actions=actions, critic_rate=critic_rate, tau=tau)
    return Trainer(
        learning_rate=learning_rate,
        envs=envs,
        batch=batch,
        epochs=epochs,
        minibatch=minibatch,
        hidden=tuple(hidden),
        gamma=gamma,
        replay=replay,
    )


@hookimpl
def phibench_algorithms() -> dict[str, Callable[..., Trainer]]:
    return {"on_policy": on_policy, "off_policy": off_policy, "ppo": ppo}
