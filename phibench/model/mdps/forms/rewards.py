"""An array of rewards, whose form need not be P's, as one expected reward per pair."""

from typing import Any

import numpy as np

from phibench.model.arrays import Floats, Ints, Matrix
from phibench.model.errors import InputError, require
from phibench.model.mdps.forms.layout import (
    AXES,
    SAY_LAYOUT,
    as_rows,
    dense,
    is_per_action,
    numbers,
    stacked,
)


def expected_rewards(r: Any, rows: Matrix, layout: str | None, by: str | None) -> Floats:
    """Shape (S, A). `layout` settles what r's shape leaves open; with None that is refused."""
    pairs, states = rows.shape
    actions = pairs // states
    per_action = is_per_action(r)
    r = stacked(r, "r") if per_action else numbers(r, "r")
    is_per_state = r.shape in {(states,), (states, 1), (1, states)}
    require(
        by is None or is_per_state,
        f'r has shape {r.shape}, but rewards_by = "{by}" needs one for each of {states} states.',
    )
    if by == "next_state":
        return _over_successors(rows, np.broadcast_to(np.ravel(dense(r)), rows.shape))
    if per_action and r.shape == rows.shape:
        return _over_successors(rows, r)
    if r.shape == (states, actions):
        return np.array(dense(r), dtype=float, order="C")
    if r.shape == (actions, states):
        return np.array(dense(r).T, dtype=float, order="C")
    if is_per_state:
        return np.repeat(dense(r).astype(float).reshape(states, 1), actions, axis=1)
    if r.shape in {(pairs,), (pairs, 1), (1, pairs)}:
        by_state = _order_of_pairs(r, layout, rows) == "sas"
        values = dense(r).reshape((states, actions), order="C" if by_state else "F")
        return np.array(values, dtype=float, order="C")
    if r.shape == rows.shape:
        return _over_successors(rows, as_rows(r, _order_of_pairs(r, layout, rows)))
    return _over_successors(rows, as_rows(r, _axes(r.shape, layout, states, actions)))


def pair_means(pair: Ints, probability: Floats, reward: Floats, pairs: int) -> Floats:
    """Σ p·reward / Σ p for each pair, ignoring the rewards of impossible transitions."""
    if not (possible := probability > 0).all():
        pair, probability, reward = pair[possible], probability[possible], reward[possible]
    # A reward that does not depend on the successor is kept exactly, as rounding could split a tie.
    any_one = np.zeros(pairs)
    any_one[pair] = reward
    varies = np.bincount(pair, reward != any_one[pair], pairs) > 0
    with np.errstate(invalid="ignore", over="ignore"):
        summed = np.bincount(pair, probability * reward, pairs)
        return np.where(varies, summed / np.bincount(pair, probability, pairs), any_one)


def _over_successors(rows: Matrix, rewards: Matrix) -> Floats:
    pair, successor = rows.nonzero()
    require(len(pair), "P has no transitions.")
    means = pair_means(pair, rows[pair, successor], rewards[pair, successor], rows.shape[0])
    return means.reshape(rows.shape[1], -1)


def _order_of_pairs(r: Any, layout: str | None, rows: Matrix) -> str:
    if rows.shape[1] in (1, rows.shape[0]):  # one state or one action: the orders agree
        return "sas"
    if layout not in ("sas", "ass"):
        raise InputError(
            f"r has shape {r.shape}, and P's form does not tell the order of its pairs. Give r as "
            '(S, A) or in the form of P, or say layout = "sas" for s·A + a or "ass" for a·S + s.'
        )
    return layout


def _axes(shape: tuple[int, ...], layout: str | None, states: int, actions: int) -> str:
    fitting = [
        name
        for name, axes in AXES.items()
        if len(shape) == 3 and [shape[axis] for axis in axes] == [states, actions, states]
    ]
    require(
        fitting,
        f"r has shape {shape}, but P has {states} states and {actions} actions. "
        "Give rewards per state (S,), per pair (S, A) or per transition (the shape of P).",
    )
    if states != actions or states == 1:
        return fitting[0]
    if layout is None:
        raise InputError(
            f"r has shape {shape}, so its axes cannot be told apart. Say {SAY_LAYOUT}."
        )
    return layout
