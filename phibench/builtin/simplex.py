"""The updates that reach the boundary of the simplex, as loops for numba."""

from typing import Any

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.methods.iterate import Iterate
from phibench.model.methods.markers import Compiled

TIE = 1e-12  # advantages this close, relative to the largest, differ by rounding alone


@Compiled
def greedy_update(it: Iterate, eta: Any) -> Floats:
    """Of the best actions, the one that is likeliest already."""
    new = np.full(it.policy.shape, -np.inf)
    for s in range(len(new)):
        advantage, policy, available = it.advantage[s], it.policy[s], it.available[s]
        best, largest, chosen = -np.inf, 0.0, -1
        for a in range(len(advantage)):
            if available[a]:
                best, largest = max(best, advantage[a]), max(largest, abs(advantage[a]))
        for a in range(len(advantage)):
            is_best = available[a] and advantage[a] >= best - TIE * largest
            if is_best and (chosen < 0 or policy[a] > policy[chosen]):
                chosen = a
        new[s, chosen] = 0.0
    return new


@Compiled
def projected_pg_update(it: Iterate, eta: Any) -> Floats:
    return _projected(it, np.asarray(eta).ravel(), it.visitation)


@Compiled
def projected_q_update(it: Iterate, eta: Any) -> Floats:
    return _projected(it, np.asarray(eta).ravel(), np.ones(len(it.policy)))


@Compiled
def _projected(it: Iterate, etas: Floats, weights: Floats) -> Floats:
    """The log of each state's Euclidean projection, by Michelot's method, which needs no sort."""
    policy, advantage, available = it.policy, it.advantage, it.available
    new = np.empty(policy.shape)
    for s in range(len(new)):
        point, top, step = new[s], -np.inf, etas[min(s, len(etas) - 1)] * weights[s]
        for a in range(len(point)):
            point[a] = policy[s, a] + step * advantage[s, a] if available[s, a] else -np.inf
            top = max(top, point[a])
        # Measured from the top, so that a huge step does not round the total of 1 away.
        level, support = -2.0, len(point) + 1
        while True:
            total, count = 0.0, 0
            for value in point:
                if value - top > level:
                    total, count = total + (value - top), count + 1
            if count >= support:
                break
            level, support = (total - 1) / count, count
        for a in range(len(point)):
            point[a] = np.log(point[a] - top - level) if point[a] - top > level else -np.inf
    return new
