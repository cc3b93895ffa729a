"""One update of the policy: minimise the loss on a batch that π_k made."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

from phibench.model.arrays import Floats
from phibench.model.methods.phi import Phi
from phibench.model.networks.trainer import Loss, Trainer
from phibench.neural.losses import log_phi_of, phi_loss
from phibench.neural.networks import Parameters, log_probability, value_of

OPTIMISER = optax.chain(optax.clip_by_global_norm(0.5), optax.scale_by_adam(eps=1e-5))


class Batch(NamedTuple):
    inputs: Any
    actions: Any
    signal: Any  # log ϕ(ηA)/ϕ(0), or with no ϕ the advantage
    returns: Any  # the critic's targets; None if it is trained elsewhere


class Learner:
    """The parameters, with their optimiser's state."""

    def __init__(
        self, parameters: Parameters, trainer: Trainer, phi: Phi | None, eta: float
    ) -> None:
        self.parameters, self._trainer, self._phi, self._eta = parameters, trainer, phi, eta
        self._state = OPTIMISER.init(ravel_pytree(parameters)[0])

    def update(
        self,
        inputs: Any,
        actions: Any,
        advantage: Floats,
        returns: Floats | None,
        progress: float,
        rng: np.random.Generator,
    ) -> dict[str, float]:
        """The learning rate falls linearly as `progress` goes from 0 to 1."""
        trainer, clipped = self._trainer, np.nan
        signal = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        if self._phi is not None:
            signal, clipped = log_phi_of(self._phi, self._eta, signal)
        batch = Batch(
            inputs, actions, signal.astype("f4"), None if returns is None else returns.astype("f4")
        )
        order = minibatches(len(inputs), trainer.minibatch, trainer.epochs, rng)
        rate = np.float32(trainer.learning_rate * (1 - progress))
        loss = trainer.loss or phi_loss
        parameters, self._state, kl = _fit(
            self.parameters, self._state, batch, order, rate, loss, trainer.value_weight
        )
        self.parameters = jax.device_get(parameters)
        return {"kl": float(kl), "clipped_share": clipped}


def minibatches(samples: int, size: int, epochs: int, rng: np.random.Generator) -> Any:
    """Indices, one row for each step of the optimiser."""
    count = max(round(samples / size), 1)
    shuffled = [rng.permutation(samples)[: samples // count * count] for _ in range(epochs)]
    return np.reshape(shuffled, (epochs * count, -1)).astype(np.int32)


def descend(loss: Any, flat: Any, state: Any, rate: Any) -> tuple[Any, Any]:
    """One step of Adam. On one flat vector it is a few operations, and not a few for each layer."""
    direction, state = OPTIMISER.update(jax.grad(loss)(flat), state)
    return flat - rate * direction, state


@partial(jax.jit, static_argnames=("actor_loss", "value_weight"))
def _fit(
    parameters: Parameters,
    state: Any,
    batch: Batch,
    order: Any,
    rate: Any,
    actor_loss: Loss,
    value_weight: float,
) -> tuple[Parameters, Any, Any]:
    flat, unflatten = ravel_pytree(parameters)
    before = log_probability(parameters, batch.inputs, batch.actions)

    def step(carry: tuple[Any, Any], chosen: Any) -> tuple[tuple[Any, Any], None]:
        part = jax.tree.map(lambda column: column[chosen], batch)

        def loss(flat: Any) -> Any:
            trial = unflatten(flat)
            log_ratio = log_probability(trial, part.inputs, part.actions) - before[chosen]
            total = actor_loss(log_ratio, part.signal)
            if part.returns is not None:
                total += value_weight * 0.5 * (value_of(trial, part.inputs) - part.returns) ** 2
            return total.mean()

        return descend(loss, *carry, rate), None

    (flat, state), _ = jax.lax.scan(step, (flat, state), order)
    log_ratio = log_probability(unflatten(flat), batch.inputs, batch.actions) - before
    return unflatten(flat), state, jnp.mean(jnp.expm1(log_ratio) - log_ratio)  # KL(π_k ‖ π_θ)
