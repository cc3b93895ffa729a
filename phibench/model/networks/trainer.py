"""How to train a neural policy. Making one needs no JAX: `phibench.neural` does the work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from phibench.model.errors import require
from phibench.model.methods.phi import Phi
from phibench.model.networks.network import NeuralPolicy

Loss = Callable[[Any, Any], Any]


class Agent(Protocol):
    """What learns, in one run."""

    @property
    def parameters(self) -> dict[str, Any]:
        """The policy's: its layers as "actor", and "log_std"."""

    def learn(self, rollout: Any, policy: NeuralPolicy, progress: float) -> dict[str, float]:
        """Update them from what `policy` has just done. Return numbers for the trace."""


@dataclass(frozen=True)
class Replay:
    """Train off-policy, with critics that learn from stored transitions."""

    buffer: int  # transitions kept
    states: int  # drawn from them for each update
    actions: int  # drawn from the policy for each of those
    critic_rate: float
    tau: float  # of the critics' moving average

    def __post_init__(self) -> None:
        require(self.states >= 1, "states must be at least 1.")
        require(self.actions >= 2, "actions must be at least 2.")
        require(self.critic_rate > 0, "critic_rate must be positive.")
        require(0 < self.tau <= 1, "tau must be above 0, and at most 1.")


@dataclass(frozen=True, kw_only=True)
class Trainer:
    """An algorithm of `kind = "neural"` experiments. As it stands, it is `on_policy`.

    `loss(log_ratio, signal)` takes the place of the paper's equation (2). It gets JAX arrays, and
    returns one loss for each sample. `log_ratio` is log π_θ/π_k. `signal` is log ϕ(ηA)/ϕ(0), or
    without `takes_phi` the normalised advantage A.

    `agent(trainer, phi, eta, collector)` takes the place of all the learning: see `Agent`.
    """

    learning_rate: float = 6e-4
    envs: int = 8  # stepped side by side
    batch: int = 2048  # environment steps between updates
    epochs: int = 10
    minibatch: int = 256
    hidden: tuple[int, ...] = (64, 64)
    gamma: float | None = None  # None takes the environment's, or else 0.99
    gae_lambda: float = 0.95
    value_weight: float = 0.5
    replay: Replay | None = None
    takes_phi: bool = True
    loss: Loss | None = None
    agent: Callable[["Trainer", Phi | None, float, Any], Agent] | None = None

    def __post_init__(self) -> None:
        for name in ("envs", "batch", "epochs", "minibatch", "learning_rate", "value_weight"):
            require(getattr(self, name) > 0, f"{name} must be positive, not {getattr(self, name)}.")
        require(self.batch >= self.envs, "batch must be at least envs.")
        require(all(width > 0 for width in self.hidden), "hidden must list positive widths.")
        require(self.gamma is None or 0 <= self.gamma < 1, "gamma must be at least 0 and below 1.")
        require(0 <= self.gae_lambda <= 1, "gae_lambda must be from 0 to 1.")
        require(
            not self.replay or self.replay.buffer >= self.batch, "buffer must be at least batch."
        )
        require(
            self.takes_phi or self.loss or self.agent,
            "equation (2) needs a ϕ. A trainer that takes none needs a loss or an agent.",
        )
