"""What stands between the exact advantage and the update."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Iterate


def _added(iterate: Iterate, noise: Floats) -> Floats:
    return iterate.advantage + noise


@dataclass(frozen=True)
class Estimator:
    """`draw(rng, mdp, steps)` returns the random numbers of that many steps, along its first axis.

    `estimate(iterate, noise)` turns one step's numbers into advantages of shape (S, A); by default
    it adds them to the exact ones. `draw` never sees the policy, so methods share its numbers.
    """

    draw: Callable[[np.random.Generator, MDP, int], Any]
    estimate: Callable[[Iterate, Floats], Any] = _added

    def __post_init__(self) -> None:
        require(callable(self.draw) and callable(self.estimate), "Estimator needs functions.")
