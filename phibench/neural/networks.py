"""The actor's and the critics' parameters, and the probabilities that the actor gives."""

from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from phibench.model.networks.network import Layers, Spaces, forward

Parameters = dict[str, Any]
INITIAL_LOG_STD = -0.5


def perceptron(rng: np.random.Generator, widths: list[int], last_gain: float) -> Layers:
    """Orthogonal weights, and no biases."""
    gains, layers = [np.sqrt(2)] * (len(widths) - 2) + [last_gain], []
    for (inputs, outputs), gain in zip(pairwise(widths), gains, strict=True):
        left, _, right = np.linalg.svd(rng.standard_normal((inputs, outputs)), full_matrices=False)
        layers.append(((gain * left @ right).astype("f4"), np.zeros(outputs, "f4")))
    return layers


def new_actor(rng: np.random.Generator, spaces: Spaces, hidden: tuple[int, ...]) -> Parameters:
    return {
        "actor": perceptron(rng, [spaces.inputs, *hidden, spaces.outputs], 0.01),
        "log_std": np.full(spaces.outputs, INITIAL_LOG_STD, "f4"),
    }


def log_probability(parameters: Parameters, inputs: Any, actions: Any) -> Any:
    """Up to a constant. Whole-number actions are categorical, and the others Gaussian."""
    outputs = forward(parameters["actor"], inputs, jnp.tanh)
    if jnp.issubdtype(actions.dtype, jnp.integer):
        return (
            jax.nn.log_softmax(outputs) * jax.nn.one_hot(actions, outputs.shape[-1], dtype="f4")
        ).sum(-1)
    standard = (actions - outputs) * jnp.exp(-parameters["log_std"])
    return -(0.5 * standard**2 + parameters["log_std"]).sum(-1)


def value_of(parameters: Parameters, inputs: Any) -> Any:
    return forward(parameters["critic"], inputs, jnp.tanh)[..., 0]
