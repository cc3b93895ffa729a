"""A model from an array P and an array r."""

from typing import Any

import numpy as np
from scipy import sparse

from phibench.model.arrays import Ints, require_memory
from phibench.model.errors import InputError, require, unknown
from phibench.model.mdps.forms.layout import (
    AXES,
    as_rows,
    dense,
    is_per_action,
    layout_of,
    numbers,
    stacked,
)
from phibench.model.mdps.forms.parts import Hints, Parts
from phibench.model.mdps.forms.rewards import expected_rewards

NEXT_STATES = "next"  # the layout of a deterministic P, with P[s, a] = s′


def from_arrays(P: Any, r: Any, hints: Hints) -> Parts:
    layout = hints.layout
    if layout not in (None, NEXT_STATES, *AXES):
        raise unknown("layout", str(layout), [NEXT_STATES, *AXES])
    if hints.s_indices is not None or hints.a_indices is not None:
        return _from_pairs(numbers(P, "P"), numbers(r, "r"), hints)
    notes = []
    if is_per_action(P):
        rows = stacked(P, "P")
    else:
        P = numbers(P, "P")
        if layout is None and not hints.normalize and _can_only_be_next_states(P, r):
            layout, notes = NEXT_STATES, ["P was read as a table of next states."]
        if layout == NEXT_STATES:
            rows, layout = _from_next_states(P), None
        else:
            own = layout_of(P.shape, layout)
            rows, layout = as_rows(P, own), "sas" if own == "sas" else layout
    return Parts(rows, expected_rewards(r, rows, layout, hints.rewards_by), notes=notes)


def indices(values: Any, name: str, count: float) -> Ints:
    """`values`, if they are whole numbers from 0 to below `count`."""
    values = dense(numbers(values, name))
    wrong = ~((values >= 0) & (values < count) & (values == np.floor(values)))
    if wrong.any():
        raise InputError(
            f"{name} holds {values[wrong][0]:g}, but must hold whole numbers from 0 to "
            f"{count - 1:,.0f}."
        )
    return values.astype(np.int64)


def _can_only_be_next_states(P: Any, r: Any) -> bool:
    """Integers in the shape of r, which are states and cannot be probabilities."""
    if sparse.issparse(P) or P.dtype.kind not in "iu" or P.ndim != 2 or not P.size:
        return False
    if is_per_action(r) or numbers(r, "r").shape not in (P.shape, P.shape[:1]):
        return False
    if P.min() < 0 or P.max() >= len(P):
        return False
    if len(P) % P.shape[1] or P.sum(axis=1).max() > 1:
        return True
    require(
        P.shape != (2, 2) or np.ndim(r) == 1,
        'P may hold next states or probabilities. Say layout = "next" or layout = "sas".',
    )
    return False


def _from_next_states(P: Any) -> Any:
    require(P.ndim == 2 and P.size, f"a table of next states must be (S, A), not {P.shape}.")
    successors = indices(P, "the table of next states", P.shape[0]).ravel()
    pairs = len(successors)
    return sparse.csr_array((np.ones(pairs), successors, np.arange(pairs + 1)), (pairs, P.shape[0]))


def _from_pairs(P: Any, r: Any, hints: Hints) -> Parts:
    """QuantEcon's form: row i of P, and r[i], belong to the pair (s_indices[i], a_indices[i])."""
    require(
        hints.s_indices is not None and hints.a_indices is not None,
        "give both s_indices and a_indices.",
    )
    require(
        P.ndim == 2 and 0 not in P.shape,
        f"with s_indices, P must have one row per pair and one column per state, not {P.shape}.",
    )
    require(hints.rewards_by is None, "with s_indices, rewards are per pair. Drop rewards_by.")
    count, states = P.shape
    state = indices(hints.s_indices, "s_indices", states).ravel()
    action = indices(hints.a_indices, "a_indices", 2**31).ravel()
    reward = np.ravel(dense(r))
    require(
        len(state) == len(action) == len(reward) == count,
        f"P has {count} rows, so r, s_indices and a_indices must each have {count} entries, not "
        f"{len(reward)}, {len(state)} and {len(action)}.",
    )
    actions = int(action.max()) + 1
    require_memory(states, actions, P.size)
    pair = state * actions + action
    if (times := np.bincount(pair)).max() > 1:
        s, a = divmod(times.argmax(), actions)
        raise InputError(f"s_indices and a_indices list state {s}, action {a} more than once.")
    placing = sparse.csr_array(
        (np.ones(count), (pair, np.arange(count))), (states * actions, count)
    )
    rewards = np.full((states, actions), -np.inf)
    rewards[state, action] = reward
    return Parts(placing @ sparse.csr_array(P, dtype=float), rewards)
