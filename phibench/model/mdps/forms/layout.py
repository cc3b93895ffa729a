"""Arrays over (state, action, next state), in the shapes that people keep them, as rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from phibench.model.arrays import Matrix, require_memory
from phibench.model.errors import InputError, require

# For each layout, the axes of the state, the action and the next state.
AXES = {"sas": (0, 1, 2), "ass": (1, 0, 2), "ssa": (0, 2, 1)}
SAY_LAYOUT = 'layout = "sas" for [s, a, s′], "ass" for [a, s, s′] or "ssa" for [s, s′, a]'


def is_per_action(value: Any) -> bool:
    """Whether it is a list of sparse matrices, or a cell array: one matrix per action."""
    if isinstance(value, np.ndarray):
        return value.dtype == object and value.size > 0 and np.ndim(value.flat[0]) == 2
    return isinstance(value, list | tuple) and any(map(sparse.issparse, value))


def stacked(matrices: Any, name: str) -> Matrix:
    """One matrix per action, as rows."""
    matrices = matrices.ravel() if isinstance(matrices, np.ndarray) else matrices
    matrices = [numbers(matrix, name) for matrix in matrices]
    shapes = {matrix.shape for matrix in matrices}
    first = matrices[0].shape
    require(
        len(shapes) == 1 and len(first) == 2 and first[0] == first[1] > 0,
        f"a list for {name} must hold one S × S matrix per action, not shapes {sorted(shapes)}.",
    )
    return as_rows(sparse.vstack([sparse.csr_array(m, dtype=float) for m in matrices]), "ass")


def numbers(value: Any, name: str) -> Any:
    """`value` as a dense or a sparse array of real numbers."""
    try:
        array = value if sparse.issparse(value) else np.asarray(value)
    except ValueError:
        raise InputError(f"{name} is ragged. Give every row the same length.") from None
    require(array.dtype.kind in "biuf", f"{name} must hold real numbers, not {array.dtype}.")
    return array


def dense(array: Any) -> Any:
    return array.toarray() if sparse.issparse(array) else array


def depth(value: Any) -> int:
    """How many containers lie around the first entry."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return 1 + max(map(depth, value[:1]), default=0)
    return 0


def layout_of(shape: tuple[int, ...], given: str | None) -> str:
    """The layout of a P of this shape."""
    require(
        len(shape) in (2, 3) and 0 not in shape,
        f"P has shape {shape}. Give it as (S, A, S), (A, S, S) or (S·A, S).",
    )
    if len(shape) == 2:
        require(
            shape[0] % shape[1] == 0 and given != "ssa",
            f"P has shape {shape}. A matrix must be (S·A, S), with one row per state and action. "
            'For some pairs only, give s_indices and a_indices; for next states, layout = "next".',
        )
        return given or "sas"
    fitting = [name for name, (state, _, to) in AXES.items() if shape[state] == shape[to]]
    require(fitting, f"P has shape {shape}. Give it as (S, A, S), (A, S, S) or (S, S, A).")
    if given is not None:
        require(given in fitting, f'P has shape {shape}, which does not fit layout = "{given}".')
        return given
    require(
        len(fitting) == 1 or shape == (1, 1, 1),
        f"P has shape {shape}, so its axes cannot be told apart. Say {SAY_LAYOUT}.",
    )
    return fitting[0]


def as_rows(array: Any, layout: str) -> Matrix:
    """A copy of `array` in floats, with shape (S·A, S) and row s·A + a for the pair (s, a)."""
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
