"""The optimum, by policy iteration, and which actions tie there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phibench.engine.linear.solver import Solver
from phibench.engine.optimum.episodes import ending_choice, require_ending
from phibench.engine.optimum.lookahead import first_choice, improved_choice
from phibench.engine.optimum.precision import evaluated
from phibench.model.arrays import Bools, Floats, Ints
from phibench.model.mdps.mdp import MDP

# In units of an advantage's rounding. A tie also covers data that was saved with 15 digits.
SURELY_ROUNDING, TIE_WITHIN, SURELY_REAL = 4, 16, 64


@dataclass(frozen=True)
class Optimum:
    value: Floats  # V*, (S,)
    regret: Floats  # |A*|, (S, A): exactly 0 on optimal and unavailable actions
    optimal: Bools  # (S, A)
    doubtful: Ints  # pairs too close to optimal for floats to decide

    @cached_property
    def delta(self) -> float:
        """Δ, the smallest |A*| of a non-optimal action; NaN if there is none."""
        positive = self.regret[self.regret > 0]
        return float(positive.min()) if len(positive) else np.nan

    @cached_property
    def tied(self) -> Bools:
        """The optimal actions of the states that have several."""
        return self.optimal & (self.optimal.sum(axis=1, keepdims=True) > 1)

    @cached_property
    def tied_states(self) -> Ints:
        """Those with several optimal actions and a worse one, which an absorbing state lacks."""
        return np.flatnonzero(self.tied.any(axis=1) & self.regret.any(axis=1))

    def notes(self, mdp: MDP) -> list[str]:
        """What the user should know about this solution."""
        if not len(self.doubtful):
            return []
        tied = np.count_nonzero(self.optimal.flat[self.doubtful])
        return [
            f"Floats cannot decide whether {len(self.doubtful):,} action(s) are optimal, such as "
            f"{mdp.name_of(self.doubtful[0])}. {tied:,} of them are taken as tied; any others "
            "make Δ tiny. A tie_tolerance settles it."
        ]


def optimum_of(mdp: MDP) -> Optimum:
    """Solve `mdp`, once."""
    if "optimum" not in mdp.derived:
        mdp.derived["optimum"] = _policy_iteration(mdp)
    return mdp.derived["optimum"]


def _policy_iteration(mdp: MDP) -> Optimum:
    solver, is_episodic = Solver(mdp), mdp.gamma == 1
    choice = ending_choice(mdp) if is_episodic else first_choice(mdp)
    while True:
        value, advantage, rounding = evaluated(mdp, solver, choice, SURELY_REAL)
        # A plain comparison would cycle among ties, and with γ = 1 could choose never to end.
        is_better = advantage > SURELY_ROUNDING * rounding
        if not is_better.any():
            break
        gain = np.where(is_better, advantage, np.minimum(advantage, 0))
        choice = improved_choice(mdp, choice, gain)
        if is_episodic:
            require_ending(mdp, choice)
    regret = -advantage
    optimal = regret <= np.maximum(TIE_WITHIN * rounding, mdp.tie_tolerance)
    surely_tied = regret <= np.maximum(SURELY_ROUNDING * rounding, mdp.tie_tolerance)
    doubtful = np.flatnonzero(~surely_tied & (regret <= SURELY_REAL * rounding))
    return Optimum(value, np.where(optimal | ~mdp.available, 0.0, regret), optimal, doubtful)
