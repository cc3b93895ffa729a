"""What stands between the exact advantage and the update."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Init, require_init
from phibench.model.methods.iterate import Iterate

Draw = Callable[[np.random.Generator, MDP, int], Any]


def add_noise(iterate: Iterate, noise: Floats) -> Floats:
    return iterate.advantage + noise


@dataclass(frozen=True)
class Estimator:
    """`draw(rng, mdp, steps)` returns the random numbers of that many steps, along its first axis.

    `estimate(iterate, noise)` turns one step's numbers into advantages of shape (S, A); by default
    it adds them to the exact ones. `draw` never sees the policy, so methods share its numbers.
    Without `draw` the call is `estimate(iterate)`, which may use `iterate.rng`. `init(mdp)` returns
    any object, which `estimate` finds in `iterate.memory`.
    """

    draw: Draw | None = None
    estimate: Callable[..., Any] = add_noise
    init: Init | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        needs_no_draw = self.draw is None and self.estimate is not add_noise
        require(
            callable(self.estimate) and (callable(self.draw) or needs_no_draw),
            "Estimator needs a function as draw, as estimate, or as both.",
        )
        require_init(self.init)
