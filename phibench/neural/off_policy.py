"""The off-policy trainer: twin critics learn Q from replay, and the actor follows equation (2)."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from phibench.model.arrays import require_bytes
from phibench.model.methods.phi import Phi
from phibench.model.networks.network import Layers, NeuralPolicy, forward
from phibench.model.networks.trainer import Trainer
from phibench.neural.fitting import OPTIMISER, Learner, descend
from phibench.neural.networks import Parameters, new_actor, perceptron
from phibench.neural.rollout import Collector, Rollout


class OffPolicy:
    def __init__(self, trainer: Trainer, phi: Phi | None, eta: float, collector: Collector) -> None:
        assert trainer.replay is not None
        self._trainer, self._replay, self._collector = trainer, trainer.replay, collector
        rng, spaces = collector.rng, collector.spaces
        require_bytes(
            16 * self._replay.buffer * (spaces.inputs + spaces.outputs), "the replay buffer"
        )
        self._learner = Learner(new_actor(rng, spaces, trainer.hidden), trainer, phi, eta)
        widths = [spaces.inputs + spaces.outputs, *trainer.hidden, 1]
        self._critics = self._averaged = [perceptron(rng, widths, 1.0) for _ in range(2)]
        self._state = OPTIMISER.init(ravel_pytree(self._critics)[0])
        self._buffer: Rollout | None = None
        self._stored = 0

    @property
    def parameters(self) -> Parameters:
        return self._learner.parameters

    def learn(self, rollout: Rollout, policy: NeuralPolicy, progress: float) -> dict[str, float]:
        replay, rng = self._replay, self._collector.rng
        self._store(rollout)
        self._train_critics(policy, steps=rollout.rewards.size)
        inputs = policy.normalised(self._drawn(replay.states).observations).repeat(
            replay.actions, axis=0
        )
        actions = policy.sample(inputs, rng)
        q = np.asarray(_mean_q(self._critics, self._joined(inputs, actions))).reshape(
            replay.states, -1
        )
        advantage = (q - q.mean(axis=1, keepdims=True)).ravel()
        return self._learner.update(inputs, actions, advantage, None, progress, rng)

    def _train_critics(self, policy: NeuralPolicy, steps: int) -> None:
        """One step of temporal differences for each step of the environment."""
        trainer, replay, collector = self._trainer, self._replay, self._collector
        drawn = self._drawn(steps * trainer.minibatch)
        following = policy.normalised(drawn.successors)
        columns = (
            self._joined(policy.normalised(drawn.observations), drawn.actions),
            collector.scaled(drawn.rewards),
            collector.gamma * ~drawn.terminated,
            self._joined(following, policy.sample(following, collector.rng)),
        )
        batches = [c.astype("f4").reshape(steps, trainer.minibatch, *c.shape[1:]) for c in columns]
        self._critics, self._averaged, self._state = _temporal_differences(
            self._critics, self._averaged, self._state, batches, replay.critic_rate, replay.tau
        )

    def _joined(self, inputs: Any, actions: Any) -> Any:
        """What a critic sees."""
        spaces = self._collector.spaces
        if spaces.first_action is not None:
            return np.hstack([inputs, np.eye(spaces.outputs, dtype="f4")[actions]])
        is_bounded = np.isfinite([spaces.low, spaces.high]).all()
        return np.hstack([inputs, np.clip(actions, -1, 1) if is_bounded else actions])

    def _store(self, rollout: Rollout) -> None:
        rows = [column.reshape(-1, *column.shape[2:]) for column in rollout]
        size = self._replay.buffer
        if self._buffer is None:
            self._buffer = Rollout(*(np.empty((size, *row.shape[1:]), row.dtype) for row in rows))
        slots = (self._stored + np.arange(rollout.rewards.size)) % size
        for column, new in zip(self._buffer, rows, strict=True):
            column[slots] = new
        self._stored += len(slots)

    def _drawn(self, count: int) -> Rollout:
        assert self._buffer is not None
        chosen = self._collector.rng.integers(min(self._stored, self._replay.buffer), size=count)
        return Rollout._make(column[chosen] for column in self._buffer)


def _q(critics: list[Layers], joined: Any) -> Any:
    return jnp.stack([forward(critic, joined, jax.nn.relu)[:, 0] for critic in critics])


@jax.jit
def _mean_q(critics: list[Layers], joined: Any) -> Any:
    return _q(critics, joined).mean(axis=0)


@partial(jax.jit, static_argnames=("rate", "tau"))
def _temporal_differences(
    critics: list[Layers],
    averaged: list[Layers],
    state: Any,
    batches: list[Any],
    rate: float,
    tau: float,
) -> tuple[Any, Any, Any]:
    flat, unflatten = ravel_pytree(critics)

    def step(carry: tuple[Any, Any, Any], batch: list[Any]) -> tuple[tuple[Any, Any, Any], None]:
        (flat, slow, state), (joined, reward, discount, following) = carry, batch
        # The lesser of two estimates offsets the actor's liking for overestimated actions.
        target = reward + discount * _q(unflatten(slow), following).min(axis=0)
        flat, state = descend(
            lambda trial: jnp.mean((_q(unflatten(trial), joined) - target) ** 2), flat, state, rate
        )
        return (flat, slow + tau * (flat - slow), state), None

    (flat, slow, state), _ = jax.lax.scan(step, (flat, ravel_pytree(averaged)[0], state), batches)
    return unflatten(flat), unflatten(slow), state
