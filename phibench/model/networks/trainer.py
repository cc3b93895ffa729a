"""How to train a neural policy. This is plain data: `phibench.neural` does the work."""

from dataclasses import dataclass

from phibench.model.errors import require


@dataclass(frozen=True)
class Trainer:
    envs: int  # stepped side by side
    batch: int  # environment steps between updates
    epochs: int
    minibatch: int
    learning_rate: float
    hidden: tuple[int, ...]
    gamma: float | None  # None takes the environment's, or else 0.99
    gae_lambda: float = 0.95
    value_weight: float = 0.5
    clip: float | None = None  # PPO's; None trains on equation (2)
    buffer: int = 0  # transitions kept for replay; 0 trains on-policy
    states: int = 0  # drawn from the buffer for each update
    actions: int = 0  # drawn from the policy for each of those
    critic_rate: float = 0.0
    tau: float = 0.0  # of the critic's moving average

    def __post_init__(self) -> None:
        for name in ("envs", "batch", "epochs", "minibatch", "learning_rate"):
            require(getattr(self, name) > 0, f"{name} must be positive, not {getattr(self, name)}.")
        require(self.batch >= self.envs, "batch must be at least envs.")
        require(all(width > 0 for width in self.hidden), "hidden must list positive widths.")
        require(self.gamma is None or 0 <= self.gamma < 1, "gamma must be at least 0 and below 1.")
        require(0 <= self.gae_lambda <= 1, "gae_lambda must be from 0 to 1.")
        require(self.value_weight > 0, "value_weight must be positive.")
        require(self.clip is None or self.clip > 0, "clip must be positive.")
