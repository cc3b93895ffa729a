"""Distributions as users give them: μ, and a first policy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from phibench.model.arrays import Floats
from phibench.model.errors import InputError, require
from phibench.model.mdps.forms.labels import plain
from phibench.model.mdps.rows import EXACT_TO, ROW_TOLERANCE


def start_distribution(mu: Any, states: Sequence[Any], has_added_end: bool) -> Floats:
    """μ from an array or a dict by label. It need not mention a state that was added."""
    if isinstance(mu, Mapping):
        weights = {str(plain(state)): weight for state, weight in mu.items()}
        mu = [weights.pop(str(plain(state)), 0) for state in states]
        require(not weights, f"mu names {', '.join(weights)}, which the model has no state for.")
    if isinstance(mu, np.ndarray) and mu.ndim == 2 and 1 in mu.shape:
        mu = mu.ravel()
    if has_added_end and np.shape(np.array(mu, dtype=object)) == (len(states) - 1,):
        mu = [*mu, 0]
    return distribution(mu, (len(states),), "mu")


def distribution(weights: Any, shape: tuple[int, ...], name: str) -> Floats:
    """`weights` as distributions over the last axis of `shape`; uniform ones for None."""
    if weights is None:
        return np.full(shape, 1 / shape[-1])
    try:
        values = np.asarray(weights, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers with shape {shape}.") from None
    require(values.shape == shape, f"{name} has shape {values.shape}, but the MDP needs {shape}.")
    require((values >= 0).all(), f"{name} has a negative or NaN entry.")
    totals = values.sum(axis=-1, keepdims=True)
    worst = totals.flat[np.abs(totals - 1).argmax()]
    require(abs(worst - 1) <= ROW_TOLERANCE * (1 + 1e-9), f"{name} sums to {worst:.6g}, not 1.")
    return values / np.where(np.abs(totals - 1) > EXACT_TO, totals, 1)
