"""Relatives of NPG from the literature on policy mirror descent."""

from collections.abc import Callable
from typing import Any

import numpy as np

from phibench import Algorithm, Iterate, Limit, Prediction, Schedule, hookimpl


def homotopic_pmd() -> Algorithm:
    """Homotopic policy mirror descent (Li, Zhao and Lan 2023), with step η·γ^(−2(k+1)).

    A vanishing entropy term shrinks the log-probabilities by γ at each step, so the limit is
    uniform over the optimal actions, where NPG's is not. It needs γ > 0.
    """

    def update(it: Iterate, eta: Any) -> Any:
        step = eta * np.float64(it.gamma) ** (
            -2 * (it.step + 1)
        )  # Python's floats raise on overflow
        return it.gamma * (it.log_policy + step * it.advantage)

    return Algorithm(update)


def npg_momentum(beta: float = 0.9) -> Algorithm:
    """NPG with heavy-ball momentum: m ← βm + A, then π⁺ ∝ π·exp(ηm)."""
    if not 0 <= beta < 1:
        raise ValueError(f"beta must be at least 0 and below 1, not {beta}")

    def update(it: Iterate, eta: Any) -> Any:
        it.memory = beta * it.memory + it.advantage
        return it.log_policy + eta * it.memory

    def prediction(limit: Limit, eta: float) -> Prediction:
        return Prediction(log_rate=eta * limit.advantage / (1 - beta))

    return Algorithm(update, init=lambda mdp: np.zeros(mdp.shape), prediction=prediction)


def td_pmd() -> Algorithm:
    """Mirror descent on a critic that makes one Bellman backup a step, in place of exact Q."""

    def update(it: Iterate, eta: Any) -> Any:
        q = it.backup(it.memory)
        it.memory = (it.policy * q).sum(axis=1)
        return it.log_policy + eta * q

    return Algorithm(update, init=lambda mdp: np.zeros(mdp.shape[0]))


def adaptive() -> Schedule:
    """The step of Johnson, Pike-Burke and Rebeschini (2023): NPG then contracts at rate γ.

    It is the largest KL divergence from a greedy policy to the current one, over γ^(2(k+1)).
    """

    def multiplier(it: Iterate) -> float:
        greedy = np.where(it.available, it.advantage, -np.inf).argmax(axis=1, keepdims=True)
        divergence = -np.take_along_axis(it.log_policy, greedy, axis=1).min()
        # Their condition is a lower bound; keeping to 1 or more lets the run go on at that rate.
        return max(divergence, 1.0) * np.float64(it.gamma) ** (-2 * (it.step + 1))

    return Schedule(multiplier, limit=np.inf)


@hookimpl
def phibench_algorithms() -> dict[str, Callable[..., Algorithm]]:
    return {"homotopic_pmd": homotopic_pmd, "npg_momentum": npg_momentum, "td_pmd": td_pmd}


@hookimpl
def phibench_schedules() -> dict[str, Callable[..., Schedule]]:
    return {"adaptive": adaptive}
