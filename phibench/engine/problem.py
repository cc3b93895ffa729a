"""What the loop works on: an MDP in terms of its regrets, or what shrinking has left of it."""

from dataclasses import dataclass

import numpy as np

from phibench.engine.linear.pattern import Pattern
from phibench.engine.optimum import first_pairs, optimum_of
from phibench.model.arrays import Bools, Floats, Ints, Matrix
from phibench.model.mdps.mdp import MDP


@dataclass(frozen=True)
class Problem:
    """With T = discount·rows, the error e = V* − V^π solves (I − T_π)e = Σ_a π·regret."""

    matrix: Matrix
    row: Ints  # per pair: its row of the matrix, which may have more
    discount: float
    pattern: Pattern | None
    first: Ints  # the pairs of state s are first[s]:first[s + 1]
    mu: Floats  # per state; the gap is mu·e
    pair: Ints  # per pair: s·A + a in the MDP
    regret: Floats  # per pair: |A*|
    available: Bools  # per pair
    start_weight: Floats  # per pair: the MDP's own μ(s)
    settled: Ints  # the one pair of each state that has been eliminated

    @property
    def rows(self) -> Matrix:
        """One per pair."""
        return self.matrix if len(self.row) == self.matrix.shape[0] else self.matrix[self.row]

    @property
    def states(self) -> int:
        return len(self.mu)

    @property
    def pairs(self) -> int:
        return len(self.pair)


def whole_problem(mdp: MDP) -> Problem:
    optimum = optimum_of(mdp)
    return Problem(
        matrix=mdp.transitions,
        row=np.arange(mdp.r.size),
        discount=mdp.gamma,
        pattern=optimum.pattern,
        first=first_pairs(mdp),
        mu=mdp.mu,
        pair=np.arange(mdp.r.size),
        regret=optimum.regret.ravel(),
        available=mdp.available.ravel(),
        start_weight=np.repeat(mdp.mu, mdp.shape[1]),
        settled=np.empty(0, np.int64),
    )
