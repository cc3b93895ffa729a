"""Transitions and rewards, in the shapes that people keep them, as one row per pair."""

from typing import Any

import numpy as np
from scipy import sparse

from phibench.model.arrays import Floats, Matrix, require_memory
from phibench.model.errors import InputError, require, unknown

# For each layout, the axes of the state, the action and the next state.
AXES = {"sas": (0, 1, 2), "ass": (1, 0, 2), "ssa": (0, 2, 1)}


def as_rows(P: Any, r: Any, layout: str | None) -> tuple[Matrix, Floats]:
    """P with shape (S·A, S), row s·A + a for the pair (s, a), and r with shape (S, A)."""
    if layout is not None and layout not in AXES:
        raise unknown("layout", layout, AXES)
    if _is_sparse_list(P):
        P, layout = _stack(P, "P"), "ass"
    P = _numbers(P, "P")
    require(
        P.ndim in (2, 3) and 0 not in P.shape,
        f"P has shape {P.shape}. Give it as (S, A, S), (A, S, S) or (S·A, S).",
    )
    layout = _layout_of(P.shape, layout)
    rows = _rows(P, layout)
    r = _stack(r, "r") if _is_sparse_list(r) else _numbers(r, "r")
    return rows, _expected_rewards(r, rows, layout)


def _is_sparse_list(value: Any) -> bool:
    is_sequence = isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.object_
    return is_sequence and any(sparse.issparse(item) for item in value)


def _stack(matrices: Any, name: str) -> Matrix:
    shapes = {np.shape(matrix) for matrix in matrices}
    require(
        len(shapes) == 1 and len(set(*shapes)) == 1,
        f"a list for {name} must hold one S × S matrix per action, not shapes {sorted(shapes)}.",
    )
    return sparse.vstack([sparse.csr_array(matrix) for matrix in matrices], dtype=float)


def _numbers(value: Any, name: str) -> Any:
    try:
        array = value if sparse.issparse(value) else np.asarray(value)
    except ValueError:
        raise InputError(f"{name} is ragged. Give every row the same length.") from None
    require(array.dtype.kind in "biuf", f"{name} must hold real numbers, not {array.dtype}.")
    return array


def _layout_of(shape: tuple[int, ...], given: str | None) -> str:
    if len(shape) == 2:
        require(
            shape[0] % shape[1] == 0 and given != "ssa",
            f"P has shape {shape}. A matrix must be (S·A, S), with one row per state and action.",
        )
        return given or "sas"
    fitting = [name for name, (state, _, to) in AXES.items() if shape[state] == shape[to]]
    require(fitting, f"P has shape {shape}. Give it as (S, A, S), (A, S, S) or (S, S, A).")
    if given is not None:
        require(given in fitting, f'P has shape {shape}, which does not fit layout = "{given}".')
        return given
    require(
        len(fitting) == 1 or shape == (1, 1, 1),
        f"P has shape {shape}, so its axes cannot be told apart. Say "
        'layout = "sas" for P[s, a, s′], "ass" for P[a, s, s′] or "ssa" for P[s, s′, a].',
    )
    return fitting[0]


def _rows(array: Any, layout: str) -> Matrix:
    """A copy of `array` in floats, with one row per pair."""
    states = array.shape[AXES[layout][0] if array.ndim == 3 else 1]
    actions = int(np.prod(array.shape)) // states**2
    require_memory(states, actions, array.size)
    if array.ndim == 3:
        array = array.transpose(AXES[layout]).reshape((states * actions, states))
    elif layout == "ass":
        order = np.arange(states * actions).reshape(actions, states).T.ravel()
        array = (sparse.csr_array(array) if sparse.issparse(array) else array)[order]
    if sparse.issparse(array):
        return sparse.csr_array(array, dtype=float, copy=True)
    return np.array(array, dtype=float, order="C")


def _expected_rewards(r: Any, rows: Matrix, layout: str) -> Floats:
    pairs, states = rows.shape
    actions = pairs // states
    per_pair = {(states, actions), (pairs,), (pairs, 1), (1, pairs)}
    per_state = {(states,), (states, 1), (1, states)}
    if r.shape in per_pair | per_state | {(actions, states)}:
        values = np.array(r.toarray() if sparse.issparse(r) else r, dtype=float)
        if r.shape == (states, actions):
            return values
        if r.shape == (actions, states):
            return values.T.copy()
        if r.shape in per_state:
            return np.repeat(values.reshape(states, 1), actions, axis=1)
        by_action = layout != "sas"
        return values.reshape(actions, states).T.copy() if by_action else values.reshape(states, -1)
    cube = r.ndim == 3 and [r.shape[axis] for axis in AXES[layout]] == [states, actions, states]
    require(
        cube or r.shape == rows.shape,
        f"r has shape {r.shape}, but P has {states} states and {actions} actions. "
        "Give rewards per state (S,), per pair (S, A) or per transition (the shape of P).",
    )
    return mean_over_successors(rows, _rows(r, layout)).reshape(states, actions)


def mean_over_successors(rows: Matrix, values: Matrix) -> Floats:
    """Σ P·values / Σ P for each row, ignoring the values of impossible transitions."""
    pair, successor = rows.nonzero()
    weight = rows[pair, successor]
    total = np.bincount(pair, weight, rows.shape[0])
    with np.errstate(invalid="ignore"):
        summed = np.bincount(pair, weight * values[pair, successor], rows.shape[0])
        return np.where(total > 0, summed / total, 0.0)
