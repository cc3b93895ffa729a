"""A trained neural policy. It needs only NumPy, so it acts wherever results can be loaded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phibench.model.arrays import Floats

Layers = list[tuple[Any, Any]]  # weights and biases
OBSERVATION_CLIP = 10.0  # standard deviations


def forward(layers: Layers, x: Any, activation: Any = np.tanh) -> Any:
    """A perceptron, on NumPy's arrays or on JAX's."""
    for weights, biases in layers[:-1]:
        x = activation(x @ weights + biases)
    return x @ layers[-1][0] + layers[-1][1]


@dataclass(frozen=True)
class Spaces:
    """How observations become a network's inputs, and its outputs become actions."""

    inputs: int
    outputs: int
    first_observation: int | None  # of a discrete space, which is encoded one-hot
    first_action: int | None  # of a discrete space; None for a box
    low: list[Any]
    high: list[Any]

    def encode(self, observation: Any) -> Floats:
        if self.first_observation is None:
            return np.ravel(observation)
        return (np.arange(self.inputs) == observation - self.first_observation).astype(float)

    def decode(self, actions: Any) -> Any:
        """For a batch. In a bounded box, −1 and 1 are its ends."""
        if self.first_action is not None:
            return (actions + self.first_action).tolist()
        low, high = np.array(self.low, np.float32), np.array(self.high, np.float32)
        actions = actions.reshape(-1, *low.shape)
        if np.isfinite(low).all() and np.isfinite(high).all():
            actions = (high + low) / 2 + (high - low) / 2 * actions
        return np.minimum(np.maximum(actions, low), high).astype(np.float32)


@dataclass(frozen=True)
class NeuralPolicy:
    """Gaussian over a box of actions, or categorical."""

    spaces: Spaces
    layers: Layers
    log_std: Floats
    mean: Floats  # of observations
    std: Floats

    def __call__(self, observation: Any, rng: np.random.Generator | None = None) -> Any:
        """The likeliest action, or with `rng` a sampled one, as the environment takes it."""
        inputs = self.normalised(self.spaces.encode(observation)[None])
        return self.spaces.decode(self.sample(inputs, rng))[0]

    act = __call__

    def normalised(self, encoded: Floats) -> Any:
        scaled = (encoded - self.mean) / self.std
        return np.minimum(np.maximum(scaled, -OBSERVATION_CLIP), OBSERVATION_CLIP).astype("f4")

    def sample(self, inputs: Any, rng: np.random.Generator | None) -> Any:
        outputs = forward(self.layers, inputs)
        if self.spaces.first_action is not None:
            return (outputs + (rng.gumbel(size=outputs.shape) if rng else 0)).argmax(axis=-1)
        return outputs + (
            np.exp(self.log_std) * rng.standard_normal(outputs.shape, "f4") if rng else 0
        )

    def to_arrays(self) -> dict[str, Floats]:
        arrays = {"log_std": self.log_std, "mean": self.mean, "std": self.std}
        for depth, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights_{depth}": weights, f"biases_{depth}": biases}
        return arrays

    @classmethod
    def from_arrays(cls, spaces: dict[str, Any], arrays: dict[str, Floats]) -> "NeuralPolicy":
        depths = range(sum(name.startswith("weights_") for name in arrays))
        layers = [
            (arrays[f"weights_{d}"].astype("f4"), arrays[f"biases_{d}"].astype("f4"))
            for d in depths
        ]
        return cls(Spaces(**spaces), layers, arrays["log_std"], arrays["mean"], arrays["std"])
