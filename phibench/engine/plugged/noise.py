"""An estimator's random numbers, drawn in Python a block of steps at a time."""

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.estimator import Estimator

BLOCK_NUMBERS = 2**16  # small enough to stay in the cache


class Noise:
    """Blocks begin at the same steps in every run, so that runs can share their numbers."""

    def __init__(self, estimator: Estimator, mdp: MDP, rng: np.random.Generator) -> None:
        self._draw, self._mdp, self._rng = estimator.draw, mdp, rng
        self.estimate = estimator.estimate
        self.block = self._drawn(1)
        self.shape = self.block.shape[1:]
        self.end = 1  # the first step that the block lacks

    def rows_from(self, step: int) -> Floats:
        """One row for each step from `step` up to `self.end`."""
        if step == self.end:
            steps = max(1, min(BLOCK_NUMBERS // max(self.block[0].size, 1), 4 * step))
            self.block, self.end = self._drawn(steps), step + steps
            require(self.block.shape[1:] == self.shape, "draw must keep to one shape.")
        return self.block[step - self.end :].reshape(self.end - step, -1)

    def _drawn(self, steps: int) -> Floats:
        block = np.require(self._draw(self._rng, self._mdp, steps), float, ["C", "W"])
        require(block.shape[:1] == (steps,), f"draw must return {steps} row(s), not {block.shape}.")
        return block
