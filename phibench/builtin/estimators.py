"""Advantages with noise."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from phibench.hookspecs import hookimpl
from phibench.model.arrays import Floats, require_bytes
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.algorithm import Iterate
from phibench.model.methods.estimator import Estimator


def gaussian(sigma: float) -> Estimator:
    """A + σ·N(0, 1), drawn anew for each pair and step."""
    require(0 <= sigma < np.inf, f"sigma must be 0 or more, not {sigma}.")
    return Estimator(lambda rng, mdp, steps: sigma * rng.standard_normal((steps, *mdp.shape)))


def student_t(sigma: float, df: float = 2) -> Estimator:
    """A + σ·t(df): heavy tails, with no variance for df ≤ 2 and no mean for df ≤ 1."""
    require(0 <= sigma < np.inf, f"sigma must be 0 or more, not {sigma}.")
    require(0 < df < np.inf, f"df must be positive, not {df}.")
    return Estimator(lambda rng, mdp, steps: sigma * rng.standard_t(df, (steps, *mdp.shape)))


def sampled(n: int) -> Estimator:
    """r + γ·V(s′) − V(s), averaged over n next states per pair from a generative model."""
    require(n >= 1, f"n must be at least 1, not {n}.")

    def draw(rng: np.random.Generator, mdp: MDP, steps: int) -> Floats:
        """For each pair, its reward and then its n successors."""
        require_bytes(32 * steps * mdp.r.size * n, f"sampling {n:,} next states for each pair")
        if "cumulative" not in mdp.derived:
            rows = sparse.csr_array(mdp.transitions)
            mdp.derived["cumulative"] = rows, np.append(0, np.cumsum(rows.data))
        rows, cumulative = mdp.derived["cumulative"]
        begin, end = rows.indptr[:-1, None], rows.indptr[1:, None]
        points = cumulative[begin] + rng.random((steps, mdp.r.size, n))
        entry = np.minimum(np.searchsorted(cumulative, points, side="right"), end) - 1
        reward = np.broadcast_to(
            np.where(mdp.available, mdp.r, 0).reshape(-1, 1), (steps, mdp.r.size, 1)
        )
        return np.concatenate([reward, rows.indices[entry]], axis=2).reshape(steps, *mdp.shape, -1)

    return Estimator(draw, _backed_up)


def _backed_up(it: Iterate, noise: Floats) -> Floats:
    estimate = np.empty_like(it.policy)
    for s in range(estimate.shape[0]):
        for a in range(estimate.shape[1]):
            total = 0.0
            for successor in noise[s, a, 1:]:
                total += it.value[int(successor)]
            estimate[s, a] = noise[s, a, 0] + it.gamma * total / (noise.shape[2] - 1) - it.value[s]
    return estimate


@hookimpl
def phibench_estimators() -> dict[str, Callable[..., Estimator]]:
    return {"gaussian": gaussian, "student_t": student_t, "sampled": sampled}
