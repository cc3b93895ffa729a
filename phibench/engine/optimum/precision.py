"""A deterministic policy's advantages, and how much rounding each one may hold.

They are taken from differences of values, so that each row of P counts as summing to exactly 1:

    A = r − (1 − γ)V(s) + γ Σ P·(V(s′) − V(s))      g = |r| + (1 − γ)|V| + γ Σ P·|V(s′) − V(s)|

V is refined as a sum of two floats. With (I − γP*)z = eps·g*, the rounding of A is

    u = eps·(g + g*) + γ|P − P*|·z
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from phibench.engine.linear.solver import Solver
from phibench.engine.native.cache import run_compiled
from phibench.engine.native.exact import exact_product, exact_sum
from phibench.engine.native.jit import kernel, reordering, signed, unsigned
from phibench.model.arrays import Floats, Ints
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP

EPS = float(np.finfo(float).eps)
MOST_REFINEMENTS = 8


class _Model(NamedTuple):
    gamma: float
    reward: Floats  # (S, A)
    start: Ints  # per pair: its first entry
    successor: Any  # per entry; empty where every row is whole
    probability: Floats  # per entry


def evaluated(
    mdp: MDP, solver: Solver, choice: Ints, sharp_within: float
) -> tuple[Floats, Floats, Floats]:
    """V, A and u for the policy that takes `choice`. Past `sharp_within`·u, u is only a bound."""
    model, states = _model_of(mdp), np.arange(len(choice))
    solver.set_policy(choice[:, None] == np.arange(mdp.shape[1]))
    value = np.zeros((2, len(choice)))  # the float nearest to it, and the rest
    residual, own_size = mdp.r[states, choice], np.zeros(len(choice))
    for _ in range(MOST_REFINEMENTS):
        correction = solver.solve(residual)
        run_compiled(_refine, model, choice, correction, value, residual, own_size)
        if (np.abs(residual) <= EPS / 16 * own_size).all():
            break
    drift = solver.solve(EPS * own_size + np.abs(residual))
    require(
        np.isfinite(value).all() and np.isfinite(drift).all(),
        "floats cannot find its optimum, as some policy takes too long to end. Lower gamma.",
    )
    advantage, size = np.empty((2, *mdp.shape))
    run_compiled(_advantages, model, value, advantage, size)
    advantage[states, choice] = 0
    local = EPS * (size + own_size[:, None])
    # P + P* bounds |P − P*|, and settles all but the few pairs near zero.
    carried = mdp.gamma * (mdp.transitions @ drift).reshape(mdp.shape)
    rounding = local + carried + carried[states, choice, None]
    s, a = np.nonzero((np.abs(advantage) <= sharp_within * rounding) & (advantage != 0))
    if len(s):
        rows, actions = mdp.transitions, mdp.shape[1]
        difference = abs(rows[s * actions + a] - rows[s * actions + choice[s]])
        rounding[s, a] = local[s, a] + mdp.gamma * (difference @ drift)
    return value[0], advantage, rounding


def _model_of(mdp: MDP) -> _Model:
    rows = mdp.transitions
    if sparse.issparse(rows):
        start, successor = rows.indptr.astype(np.int64), rows.indices.astype(np.uint32)
        return _Model(mdp.gamma, np.ascontiguousarray(mdp.r), start, successor, rows.data)
    start, successor = np.arange(len(rows) + 1) * rows.shape[1], np.empty(0, np.uint32)
    return _Model(mdp.gamma, np.ascontiguousarray(mdp.r), start, successor, rows.ravel())


def _refine(
    model: _Model, choice: Ints, correction: Floats, value: Floats, residual: Floats, size: Floats
) -> None:
    """Add `correction` to V, and give the chosen actions' A, to twice a float's digits, and g."""
    high, low, gamma = value[0], value[1], model.gamma
    for s in range(len(high)):
        summed, error = exact_sum(high[s], correction[s])
        high[s], low[s] = exact_sum(summed, error + low[s])
    for s in range(len(high)):
        pair = s * model.reward.shape[1] + choice[s]
        change = rest = spread = 0.0
        for at in range(model.start[pair], model.start[pair + 1]):
            to = signed(model.successor[at]) if len(model.successor) else at - model.start[pair]
            difference, error = exact_sum(high[to], -high[s])
            term, rounded = exact_product(model.probability[at], difference)
            change, carried = exact_sum(change, term)
            rest += rounded + carried + model.probability[at] * (error + (low[to] - low[s]))
            spread += abs(term)
        # r − V + γ(V + change)
        ahead, carried = exact_sum(high[s], change)
        discounted, rounded = exact_product(gamma, ahead)
        kept, error = exact_sum(discounted, -high[s])
        small = error + rounded + gamma * (carried + rest) - (1 - gamma) * low[s]
        residual[s] = (model.reward[s, choice[s]] + kept) + small
        size[s] = abs(model.reward[s, choice[s]]) + (1 - gamma) * abs(high[s]) + gamma * spread


def _advantages(model: _Model, value: Floats, advantage: Floats, size: Floats) -> None:
    gamma, (states, actions) = model.gamma, model.reward.shape
    for s in range(states):
        for a in range(actions):
            begin, end = model.start[s * actions + a], model.start[s * actions + a + 1]
            probability, successor = model.probability[begin:end], model.successor[begin:end]
            change, spread = _mean_change(probability, successor, value[0], value[1], s)
            reward, stay = model.reward[s, a], (1 - gamma) * value[0, s]
            advantage[s, a] = reward - stay + gamma * change
            size[s, a] = abs(reward) + abs(stay) + gamma * spread if reward > -np.inf else 0.0


@kernel
def _difference(high: Floats, low: Floats, to: int, s: int) -> float:
    return (high[to] - high[s]) + (low[to] - low[s])


@reordering
def _mean_change(
    probability: Floats, successor: Any, high: Floats, low: Floats, s: int
) -> tuple[float, float]:
    change = spread = 0.0
    for at in range(len(probability)):
        to = unsigned(successor[at]) if len(successor) else unsigned(at)
        term = probability[at] * _difference(high, low, to, s)
        change, spread = change + term, spread + abs(term)
    return change, spread
