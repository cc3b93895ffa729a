"""V*, A* and the ties between optimal actions, by policy iteration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phibench.engine.linear.pattern import Pattern
from phibench.engine.linear.solver import Solver, pattern_of, system_for
from phibench.model.arrays import Bools, Floats, Ints
from phibench.model.mdps.mdp import MDP

EPS = float(np.finfo(float).eps)
TIE_WITHIN = 2  # rounding bounds
DOUBTFUL_WITHIN = 16
FEWEST_LOOKAHEADS, MOST_LOOKAHEADS = 4, 64


@dataclass(frozen=True)
class Optimum:
    value: Floats  # V*, (S,)
    regret: Floats  # |A*|, (S, A): exactly 0 on optimal and unavailable actions
    optimal: Bools  # (S, A)
    doubtful: Ints  # pairs too close to optimal for floats to decide; taken as non-optimal
    pattern: Pattern | None  # of the sparse factors, kept because each run needs it again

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
        return [
            f"Floats cannot decide whether {len(self.doubtful):,} action(s) are optimal, such as "
            f"{mdp.name_of(self.doubtful[0])}. They are taken as non-optimal, which makes Δ tiny."
        ]


def optimum_of(mdp: MDP) -> Optimum:
    """Solve `mdp`, once."""
    if "optimum" not in mdp.derived:
        mdp.derived["optimum"] = _policy_iteration(mdp)
    return mdp.derived["optimum"]


def first_pairs(mdp: MDP) -> Ints:
    """Where each state's rows begin, and the last one's end."""
    return np.arange(mdp.shape[0] + 1) * mdp.shape[1]


def visitation_of(mdp: MDP, policy: Floats) -> Floats:
    """w = (I − γP_π)⁻ᵀμ."""
    pattern = optimum_of(mdp).pattern
    solver = Solver(system_for(mdp.transitions, mdp.gamma, first_pairs(mdp), pattern))
    solver.set_policy(policy)
    return solver.solve(mdp.mu, transposed=True)


def _policy_iteration(mdp: MDP) -> Optimum:
    pattern = pattern_of(mdp.transitions, first_pairs(mdp))
    solver = Solver(system_for(mdp.transitions, mdp.gamma, first_pairs(mdp), pattern))
    states = np.arange(mdp.shape[0])
    choice, centre, lookaheads = mdp.r.argmax(axis=1), 0.0, FEWEST_LOOKAHEADS
    while True:
        solver.set_policy(choice[:, None] == np.arange(mdp.shape[1]))
        value = solver.solve(mdp.r[states, choice] - centre)
        # An offset common to all values only costs digits. Taking off no more than the smallest
        # keeps those of values that are tiny already, far from a sparse reward.
        offset = np.clip(0, value.min(), value.max())
        centre, value = centre + (1 - mdp.gamma) * offset, value - offset
        value += solver.solve(_q(mdp, centre, value)[states, choice] - value)
        q = _q(mdp, centre, value)
        advantage = q - q[states, choice, None]
        rounding = _rounding(mdp, solver, choice, value, advantage, q[states, choice] - value)
        # The same test as for ties: a plain comparison would cycle among them.
        better = advantage > TIE_WITHIN * rounding
        if not better.any():
            break
        improved = np.where(better.any(axis=1), np.where(better, q, -np.inf).argmax(axis=1), choice)
        if lookaheads <= MOST_LOOKAHEADS:
            improved, lookaheads = _look_ahead(mdp, centre, q, lookaheads), 2 * lookaheads
        choice = improved
    optimal = -advantage <= TIE_WITHIN * rounding
    doubtful = np.flatnonzero(~optimal & (-advantage <= DOUBTFUL_WITHIN * rounding))
    regret = np.where(optimal | ~mdp.available, 0.0, -advantage)
    return Optimum(value + centre / (1 - mdp.gamma), regret, optimal, doubtful, pattern)


def _expected(mdp: MDP, x: Floats) -> Floats:
    return mdp.gamma * (mdp.transitions @ x).reshape(mdp.shape)


def _q(mdp: MDP, centre: float, value: Floats) -> Floats:
    return (mdp.r - centre) + _expected(mdp, value)


def _look_ahead(mdp: MDP, centre: float, q: Floats, steps: int) -> Ints:
    """Greedy after some value iteration, which carries news along a corridor far more cheaply."""
    states, choice = np.arange(len(q)), q.argmax(axis=1)
    for _ in range(steps):
        q = _q(mdp, centre, q[states, choice])
        previous, choice = choice, q.argmax(axis=1)
        if (previous == choice).all():
            break
    return choice


def _rounding(
    mdp: MDP, solver: Solver, choice: Ints, value: Floats, advantage: Floats, residual: Floats
) -> Floats:
    """A bound, for each pair, on what rounding adds to its advantage over the chosen action a*.

    With g = |r| + γP|V| and (I − γP*)z = eps·(g* + |V|) + |residual|, it is
    eps·(g + g*) + γ|P − P*|·z. No fixed tolerance works on every MDP.
    """
    states = np.arange(mdp.shape[0])
    size = np.where(mdp.available, np.abs(mdp.r), 0) + _expected(mdp, np.abs(value))
    drift = solver.solve(EPS * (size[states, choice] + np.abs(value)) + np.abs(residual))
    local, carried = EPS * (size + size[states, choice, None]), _expected(mdp, drift)
    bound = local + carried + carried[states, choice, None]
    # P + P* bounds |P − P*|, and settles all but the few pairs near zero.
    near = (np.abs(advantage) <= DOUBTFUL_WITHIN * bound) & (advantage != 0)
    s, a = np.nonzero(near)
    if len(s):
        rows, actions = mdp.transitions, mdp.shape[1]
        difference = abs(rows[s * actions + a] - rows[s * actions + choice[s]])
        bound[s, a] = local[s, a] + mdp.gamma * (difference @ drift)
    return bound
