"""The loops that a skilled researcher would write. Each returns V^π(μ) after `steps` updates.

A method is `weights(xp, policy, advantage, w)`, the unnormalised next policy, for NumPy or JAX.
"""

from dataclasses import dataclass, replace
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import bicgstab, splu, spsolve


@dataclass(frozen=True)
class Method:
    weights: object
    needs_visitation: bool = False
    sigma: float = 0.0


def phi_update(phi, eta):
    return Method(lambda xp, policy, advantage, w: policy * phi(xp, eta * advantage))


def noisy_npg(eta, sigma):
    return replace(npg(eta), sigma=sigma)


def npg(eta):
    return phi_update(lambda xp, t: xp.exp(t), eta)


def heavy_ball(eta, beta):
    """For one run in NumPy."""
    velocity = 0

    def weights(xp, policy, advantage, w):
        nonlocal velocity
        velocity = beta * velocity + advantage
        return policy * xp.exp(eta * velocity)

    return Method(weights)


def softmax_pg(eta):
    def weights(xp, policy, advantage, w):
        return policy * xp.exp(eta * w[:, None] * policy * advantage)

    return Method(weights, needs_visitation=True)


def escort_pg_4(eta):
    def weights(xp, policy, advantage, w):
        square = (1 + 4 * eta * w[:, None] * xp.sqrt(policy) * advantage) ** 2
        return policy * square * square

    return Method(weights, needs_visitation=True)


def numpy_loop(mdp, method, steps):
    P, r, (states, actions) = mdp.gamma * mdp.P, mdp.r, mdp.shape
    rows, identity, policy = P.reshape(-1, states), np.eye(states), np.full(mdp.shape, 1 / actions)
    for _ in range(steps + 1):
        matrix = identity - (policy[:, None, :] @ P)[:, 0]
        lu, pivots, _ = lapack.dgetrf(matrix.T, overwrite_a=True)
        value = lapack.dgetrs(lu, pivots, (policy * r).sum(axis=1), trans=1)[0]
        w = lapack.dgetrs(lu, pivots, mdp.mu)[0] if method.needs_visitation else None
        advantage = r + (rows @ value).reshape(mdp.shape) - value[:, None]
        policy = method.weights(np, policy, advantage, w)
        policy /= policy.sum(axis=1, keepdims=True)
    return mdp.mu @ value


@partial(jax.jit, static_argnums=(4, 5))
def _scan(P, r, mu, key, method, steps):
    def step(policy, key):
        lu = jax.scipy.linalg.lu_factor(jnp.eye(len(r)) - jnp.einsum("sa,sat->st", policy, P))
        value = jax.scipy.linalg.lu_solve(lu, (policy * r).sum(axis=1))
        w = jax.scipy.linalg.lu_solve(lu, mu, trans=1) if method.needs_visitation else None
        noise = method.sigma * jax.random.normal(key, r.shape) if method.sigma else 0
        policy = method.weights(jnp, policy, r + P @ value - value[:, None] + noise, w)
        return policy / policy.sum(axis=1, keepdims=True), mu @ value

    return jax.lax.scan(step, jnp.full(r.shape, 1 / r.shape[1]), key, length=steps + 1)[1][-1]


def jax_loop(mdp, method, steps):
    keys = jax.random.split(jax.random.key(0), steps + 1) if method.sigma else None
    return float(_scan(mdp.gamma * mdp.P, mdp.r, mdp.mu, keys, method, steps))


def jax_batch(mdps, method, steps):
    """All the MDPs at once, with `vmap`."""
    arrays = [np.stack(x) for x in zip(*((m.gamma * m.P, m.r, m.mu) for m in mdps), strict=True)]
    return np.asarray(jax.vmap(lambda *one: _scan(*one, None, method, steps))(*arrays))


def _sparse_loop(mdp, method, steps, solve, policy=None):
    (states, actions), rows = mdp.shape, mdp.gamma * mdp.transitions
    r, identity = np.where(mdp.available, mdp.r, 0), sparse.eye_array(states, format="csr")
    if policy is None:
        policy = mdp.available / mdp.available.sum(axis=1, keepdims=True)
    columns, starts = np.arange(r.size, dtype=np.int32), np.arange(0, r.size + 1, actions, np.int32)
    value = np.zeros(states)
    for _ in range(steps + 1):
        mixed = sparse.csr_array((policy.ravel(), columns, starts)) @ rows
        value = solve(identity - mixed, np.einsum("sa,sa->s", policy, r), value)
        advantage = r + (rows @ value).reshape(mdp.shape) - value[:, None]
        policy = method.weights(np, policy, advantage, None)
        policy /= policy.sum(axis=1, keepdims=True)
    return mdp.mu @ value


def scipy_direct_loop(mdp, method, steps):
    return _sparse_loop(mdp, method, steps, lambda matrix, b, guess: spsolve(matrix, b))


def superlu_loop(mdp, method, steps):
    """With the options that suit an M-matrix on a grid."""

    def solve(matrix, b, guess):
        options = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        return splu(matrix.T, "MMD_AT_PLUS_A", **options).solve(b, "T")

    return _sparse_loop(mdp, method, steps, solve)


def scipy_krylov_loop(mdp, method, steps, policy=None):
    def solve(matrix, b, guess):
        return bicgstab(matrix, b, guess, rtol=1e-13)[0]

    return _sparse_loop(mdp, method, steps, solve, policy)


def quantecon_model(mdp):
    pairs = np.flatnonzero(mdp.available)
    states, actions = np.divmod(pairs, mdp.shape[1])
    return DiscreteDP(mdp.r.flat[pairs], mdp.transitions[pairs], mdp.gamma, states, actions)


def quantecon_loop(mdp, method, steps):
    """DiscreteDP evaluates only deterministic policies, so each mixture is a one-action model."""
    states, zeros = np.arange(mdp.shape[0]), np.zeros(mdp.shape[0], int)

    def solve(matrix, b, guess):
        mixed = (sparse.eye_array(len(b)) - matrix) / mdp.gamma
        return DiscreteDP(b, sparse.csr_matrix(mixed), mdp.gamma, states, zeros).evaluate_policy(
            zeros
        )

    return _sparse_loop(mdp, method, steps, solve)
