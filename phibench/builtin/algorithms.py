"""The baselines, written in the space of policies."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from phibench.builtin.phis import exp
from phibench.hookspecs import hookimpl
from phibench.model.arrays import Bools, Floats
from phibench.model.errors import require
from phibench.model.methods.algorithm import Algorithm, Iterate, Limit, Prediction

TIE = 1e-12  # advantages this close, relative to the largest, differ by rounding alone


def npg() -> Algorithm:
    """Softmax natural policy gradient, π·exp(ηA): the ϕ-update with exp (Kakade 2001)."""
    return replace(Algorithm.from_phi(exp()), latex=_upright("NPG"))


def softmax_pg() -> Algorithm:
    """Policy gradient on softmax logits, π·exp(η·w·π·A). Its gap falls as 1/k."""

    def update(it: Iterate, eta: Any) -> Floats:
        step, new = _gradient_steps(it, eta), np.empty_like(it.policy)
        for s in range(new.shape[0]):
            for a in range(new.shape[1]):
                new[s, a] = it.log_policy[s, a] + step[s] * it.policy[s, a] * it.advantage[s, a]
        return new

    return Algorithm(
        update, prediction=lambda limit, eta: Prediction(slope=-1.0), latex=_upright("Softmax PG")
    )


def escort_pg(p: float = 4) -> Algorithm:
    """Escort policy gradient, π·|1 + η·p·w·π^(1−2/p)·A|^p (Mei et al. 2020)."""
    require(p >= 1, f"p must be at least 1, not {p}.")
    power = 1 - 2 / p

    def update(it: Iterate, eta: Any) -> Floats:
        step, new = _gradient_steps(it, eta * p), np.empty_like(it.policy)
        for s in range(new.shape[0]):
            for a in range(new.shape[1]):
                weight = np.exp(power * it.log_policy[s, a]) if power else 1.0
                new[s, a] = abs(1 + step[s] * weight * it.advantage[s, a])
        for s in range(new.shape[0]):
            for a in range(new.shape[1]):
                new[s, a] = it.log_policy[s, a] + p * np.log(new[s, a])
        return new

    def prediction(limit: Limit, eta: float) -> Prediction:
        if p > 2:
            return Prediction(slope=-p / (p - 2))
        factor = 1 + 2 * eta * limit.visitation[:, None] * limit.advantage
        with np.errstate(divide="ignore"):
            return Prediction(log_rate=2 * np.log(np.abs(factor)))

    return Algorithm(
        update,
        prediction=prediction if p >= 2 else None,
        latex=_upright("Escort PG, ") + f"p = {p:g}",
    )


def hadamard_pg() -> Algorithm:
    """Hadamard policy gradient, π·(1 + 2η·w·A)²: escort with p = 2 (Liu et al. 2023)."""
    return replace(escort_pg(2), latex=_upright("Hadamard PG"))


def projected_pg() -> Algorithm:
    """Projected policy gradient: the point of the simplex nearest to π + η·w·A."""
    return Algorithm(
        lambda it, eta: _projected(it, _gradient_steps(it, eta)),
        prediction=_finite,
        latex=_upright("Projected PG"),
    )


def projected_q() -> Algorithm:
    """Projected Q-ascent: the point of the simplex nearest to π + η·A (Xiao 2022)."""
    return Algorithm(
        lambda it, eta: _projected(it, _per_state(it, eta)),
        prediction=_finite,
        latex=_upright("Projected Q"),
    )


def policy_iteration() -> Algorithm:
    """Greedy in the advantage, keeping the current action on a tie. It ignores η."""

    def update(it: Iterate, eta: Any) -> Floats:
        new = np.full(it.policy.shape, -np.inf)
        for s in range(len(new)):
            new[s, _greedy(it.advantage[s], it.policy[s], it.available[s])] = 0.0
        return new

    return Algorithm(update, prediction=_finite, latex=_upright("Policy iteration"))


def _upright(name: str) -> str:
    return rf"\text{{{name}}}"


def _finite(limit: Limit, eta: float) -> Prediction:
    return Prediction(finite=True)


def _per_state(it: Iterate, eta: Any) -> Floats:
    """η for each state, whether it came as a number or as a column."""
    given, steps = np.asarray(eta).ravel(), np.empty(len(it.policy))
    for s in range(len(steps)):
        steps[s] = given[min(s, len(given) - 1)]
    return steps


def _gradient_steps(it: Iterate, eta: Any) -> Floats:
    steps = _per_state(it, eta)
    for s in range(len(steps)):
        steps[s] *= it.visitation[s]
    return steps


def _greedy(advantage: Floats, policy: Floats, available: Bools) -> int:
    best, largest, chosen = -np.inf, 0.0, -1
    for a in range(len(advantage)):
        if available[a]:
            best, largest = max(best, advantage[a]), max(largest, abs(advantage[a]))
    for a in range(len(advantage)):
        is_best = available[a] and advantage[a] >= best - TIE * largest
        if is_best and (chosen < 0 or policy[a] > policy[chosen]):
            chosen = a
    return chosen


def _projected(it: Iterate, steps: Floats) -> Floats:
    """The log of each state's Euclidean projection, by Michelot's method, which needs no sort."""
    new = np.empty_like(it.policy)
    for s in range(len(new)):
        point, top = new[s], -np.inf
        for a in range(len(point)):
            moved = it.policy[s, a] + steps[s] * it.advantage[s, a]
            point[a] = moved if it.available[s, a] else -np.inf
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


@hookimpl
def phibench_algorithms() -> dict[str, Callable[..., Algorithm]]:
    gradients = npg, softmax_pg, escort_pg, hadamard_pg, projected_pg, projected_q
    return {algorithm.__name__: algorithm for algorithm in (*gradients, policy_iteration)}
