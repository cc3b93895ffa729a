"""Advantages with noise."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from phibench.hookspecs import hookimpl
from phibench.model.arrays import Floats, Ints
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP
from phibench.model.methods.estimator import Estimator
from phibench.model.methods.iterate import Iterate
from phibench.model.methods.markers import Compiled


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
    require(1 <= n <= 10**8, f"n must be from 1 to 1e8, not {n}.")

    def init(mdp: MDP) -> tuple[int, Ints, Ints, Floats]:
        """Each pair's successors, with their probabilities summed up along the row."""
        rows = sparse.csr_array(mdp.transitions)
        before = np.append(0, np.cumsum(rows.data))
        summed = before[1:] - np.repeat(before[rows.indptr[:-1]], np.diff(rows.indptr))
        return n, rows.indptr.astype(np.int64), rows.indices.astype(np.int64), summed

    return Estimator(estimate=_sampled, init=init)


@Compiled
def _sampled(it: Iterate) -> Floats:
    n, start, successor, summed = it.memory
    value, rng, estimate = it.value, it.rng, np.zeros(it.policy.shape)
    for pair, (s, a) in enumerate(np.ndindex(estimate.shape)):
        if it.available[s, a]:
            ends, total = summed[start[pair] : start[pair + 1] - 1], 0.0
            for _ in range(n):
                total += value[
                    successor[start[pair] + np.searchsorted(ends, rng.random(), "right")]
                ]
            estimate[s, a] = it.reward[s, a] + it.gamma * total / n - value[s]
    return estimate


@hookimpl
def phibench_estimators() -> dict[str, Callable[..., Estimator]]:
    return {"gaussian": gaussian, "student_t": student_t, "sampled": sampled}
