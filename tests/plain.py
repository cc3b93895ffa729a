"""The loop that a researcher would write, calling the same functions as phibench does."""

from types import SimpleNamespace

import numpy as np


def plain_policy(mdp, update, eta, steps, schedule=None, estimate=None, memories=None):
    """`memories` has the initial one of each function that has any, by function."""
    P, available = mdp.transitions.reshape(*mdp.shape, -1), mdp.available
    r, logits, memories = np.where(available, mdp.r, 0), np.zeros(mdp.shape), dict(memories or {})

    def call(function, *arguments):
        it.memory = memories.get(function)
        result = function(it, *arguments)
        memories[function] = it.memory
        return result

    for step in range(steps + 1):
        logits = np.where(available, logits, -np.inf)
        log_policy = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        policy = np.exp(log_policy)
        if step == steps:
            return policy
        matrix = np.eye(len(r)) - mdp.gamma * np.einsum("sa,sat->st", policy, P)
        value = np.linalg.solve(matrix, (policy * r).sum(axis=1))
        q = np.where(available, r + mdp.gamma * P @ value, value[:, None])
        it = SimpleNamespace(
            step=step,
            gamma=mdp.gamma,
            tau=0.0,
            available=available,
            reward=r,
            policy=policy,
            log_policy=log_policy,
            value=value,
            q=q,
            advantage=q - value[:, None],
            visitation=np.linalg.solve(matrix.T, mdp.mu),
            backup=lambda v: r + mdp.gamma * P @ v,
        )
        if estimate:
            it.advantage = np.where(available, call(estimate), 0)
            it.q = value[:, None] + it.advantage
        size = eta * np.asarray(call(schedule) if schedule else 1.0)
        logits = call(update, size.reshape(-1, 1) if size.ndim else float(size))
    raise ValueError("steps must be 0 or more")
