"""Generated MDPs with the features that break a naive implementation."""

import numpy as np
from hypothesis import strategies as st

from phibench import MDP


def awkward_mdp(seed, states, actions, gamma, *, deterministic, ties, negative, sparse_mu, holes):
    rng = np.random.default_rng(seed)
    # Eighths and whole rewards are exact in floats, so that ties are ties for mpmath too.
    draws = 1 if deterministic else 8
    P = rng.multinomial(draws, rng.dirichlet(np.full(states, 0.4), (states, actions))) / draws
    r = rng.integers(0, 3, (states, actions)) / 2 if ties else rng.random((states, actions))
    r = r - 3 * negative
    if ties:
        P[::2, -1], r[::2, -1] = P[::2, 0], r[::2, 0]
    if holes:
        r[:, 1:][rng.random((states, actions - 1)) < 0.25] = -np.inf
    mu = np.eye(states)[0] if sparse_mu else rng.dirichlet(np.ones(states))
    return MDP(P, r, gamma, mu, layout="sas")


def skewed_policy(mdp, seed):
    weights = mdp.available * 10.0 ** np.random.default_rng(seed).uniform(-8, 0, mdp.shape)
    return weights / weights.sum(axis=1, keepdims=True)


def mdps(most_states=4):
    flags = dict.fromkeys(
        ("deterministic", "ties", "negative", "sparse_mu", "holes"), st.booleans()
    )
    sizes = st.integers(1, most_states), st.integers(2, 4)
    gammas = st.sampled_from([0.0, 0.5, 0.75, 0.9375])
    return st.builds(awkward_mdp, st.integers(0, 10**6), *sizes, gammas, **flags)
