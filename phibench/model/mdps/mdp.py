"""A finite discounted Markov decision process, checked and put in one form."""

import copy
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from phibench.model.arrays import Bools, Floats, Matrix
from phibench.model.errors import InputError, require
from phibench.model.mdps.layout import as_rows

ROW_TOLERANCE = 2e-4  # a row this close to 1 was only rounded when it was saved
LARGEST_REWARD = 1e100
SPARSE_FROM_STATES = 33
SPARSE_BELOW_DENSITY = 0.1


@dataclass(frozen=True)
class Grid:
    """How to draw an MDP as a map.

    `rows` has one character per cell: `#` wall, `G` goal, `X` trap, `S` start, `.` free.
    State s stands at `cells[s]` and action a points along `moves[a]`, both as (row, column).
    """

    rows: Sequence[str]
    cells: Sequence[tuple[int, int]]
    moves: Sequence[tuple[int, int]]


class MDP:
    """Transitions P, rewards r, a discount γ in [0, 1) and a start distribution μ.

    P is an array of shape (S, A, S), (A, S, S) or (S, S, A), a matrix of shape (S·A, S), or a
    list of one sparse S × S matrix per action. `layout` is needed where S = A. r is per state,
    per pair or per transition. A pair with an empty row or a reward of −inf is unavailable, and a
    state with no available action absorbs with reward 0. `states` and `actions` are labels.
    """

    def __init__(
        self,
        P: Any,
        r: Any,
        gamma: float,
        mu: Any = None,
        *,
        layout: str | None = None,
        normalize: bool = False,
        states: Sequence[Any] | None = None,
        actions: Sequence[Any] | None = None,
        grid: Grid | None = None,
    ) -> None:
        self.gamma = checked_discount(gamma)
        rows, self.r = as_rows(P, r, layout)
        self.states = _labels(states, self.r.shape[0], "states")
        self.actions = _labels(actions, self.r.shape[1], "actions")
        self.grid = grid
        self.notes: list[str] = []
        self.derived: dict[str, Any] = {}  # what follows from P, r and γ; shared by `with_mu`
        self.mu = distribution(mu, self.r.shape[:1], "mu")
        self._check_entries(rows)
        rows = self._normalised(rows, normalize)
        self.transitions: Matrix = _in_best_form(self._with_absorbing_ends(rows))
        # A change in place would leave `derived` stale.
        rows = self.transitions
        for array in (self.r, self.mu, rows.data if sparse.issparse(rows) else rows):
            array.flags.writeable = False

    @property
    def shape(self) -> tuple[int, int]:
        """(S, A)."""
        return self.r.shape[0], self.r.shape[1]

    @property
    def available(self) -> Bools:
        """Which actions each state has, shape (S, A)."""
        return self.r > -np.inf

    @property
    def P(self) -> Matrix:
        """Shape (S, A, S). A sparse model gives a SciPy COO array."""
        return self.transitions.reshape((*self.shape, self.shape[0]))

    @cached_property
    def digest(self) -> str:
        """Equal for two MDPs exactly when their numbers are."""
        rows = self.transitions
        stored = (rows.data, rows.indices, rows.indptr) if sparse.issparse(rows) else (rows,)
        hasher = hashlib.sha256(repr((self.shape, self.gamma)).encode())
        for array in (*stored, self.r, self.mu):
            hasher.update(np.ascontiguousarray(array).data)
        return hasher.hexdigest()[:16]

    def with_mu(self, mu: Any) -> "MDP":
        """The same model, started from `mu`."""
        other = copy.copy(self)
        other.mu = distribution(mu, self.mu.shape, "mu")
        other.__dict__.pop("digest", None)
        return other

    def name_of(self, pair: int) -> str:
        """Row `pair` of the transitions, in the user's labels."""
        state, action = divmod(int(pair), self.shape[1])
        return f"state {self.states[state]}, action {self.actions[action]}"

    def __repr__(self) -> str:
        return f"MDP({self.shape[0]} states, {self.shape[1]} actions, gamma={self.gamma})"

    def _refuse(self, pairs: Bools, problem: str) -> None:
        if pairs.any():
            raise InputError(f"{self.name_of(int(pairs.argmax()))} {problem}")

    def _check_entries(self, rows: Matrix) -> None:
        self._refuse(~np.isfinite(rows.sum(axis=1)), "has a NaN or infinite probability.")
        self._refuse((rows < 0).sum(axis=1) > 0, "has a negative probability.")
        self._refuse(np.isnan(self.r), "has a NaN reward. Use -inf for an unavailable action.")
        self._refuse(
            self.available & (np.abs(self.r) > LARGEST_REWARD),
            f"has a reward beyond ±{LARGEST_REWARD:g}. Use -inf for an unavailable action.",
        )

    def _normalised(self, rows: Matrix, normalize: bool) -> Matrix:
        totals = rows.sum(axis=1)
        empty = (totals == 0).reshape(self.shape)
        self._refuse(
            empty.all(axis=1, keepdims=True) & self.available & (self.r != 0),
            "has a reward but no transitions. Lead it to a terminal state, or make the reward 0.",
        )
        self.r[empty] = -np.inf
        used = self.available.ravel()
        error = np.where(used, np.abs(totals - 1), 0)
        wrong = error > ROW_TOLERANCE * (1 + 1e-9)
        if not normalize:
            self._refuse(
                wrong,
                f"has probabilities that sum to {totals[wrong.argmax()]:.6g}, not 1. "
                "Correct them, or set normalize = true to rescale every row.",
            )
        rescaled = error > 1e-12
        if rescaled.any():
            self.notes.append(
                f"Renormalised {rescaled.sum():,} of {used.sum():,} rows of P; "
                f"the worst was off by {error.max():.2g}."
            )
        divisor = np.where(used, np.where(error > 1e-15, totals, 1), np.inf)
        if sparse.issparse(rows):
            rows.data /= np.repeat(divisor, np.diff(rows.indptr))
        else:
            rows /= divisor[:, None]
        return rows

    def _with_absorbing_ends(self, rows: Matrix) -> Matrix:
        ends = np.flatnonzero(~self.available.any(axis=1))
        if not len(ends):
            return rows
        self.r[ends, 0] = 0
        named = ", ".join(str(self.states[s]) for s in ends[:5]) + ", …" * (len(ends) > 5)
        self.notes.append(f"With no way out, these states absorb with reward 0: {named}.")
        loops = (np.ones(len(ends)), (ends * self.shape[1], ends))
        return rows + sparse.csr_array(loops, shape=rows.shape)


def checked_discount(gamma: Any) -> float:
    """γ as a float, if it lies in [0, 1)."""
    require(
        isinstance(gamma, Real) and 0 <= float(gamma) < 1,
        f"gamma must be at least 0 and below 1, not {gamma}. For an undiscounted task try 0.99.",
    )
    return float(gamma)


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
    return values / totals


def _labels(labels: Sequence[Any] | None, count: int, name: str) -> Sequence[Any]:
    if labels is None:
        return range(count)
    require(len(labels) == count, f"{name} has {len(labels)} labels for {count} {name}.")
    return np.asarray(labels).tolist() if isinstance(labels, np.ndarray) else list(labels)


def _in_best_form(rows: Matrix) -> Matrix:
    """Dense or sparse, whichever is faster, however it was given."""
    entries = rows.count_nonzero() if sparse.issparse(rows) else np.count_nonzero(rows)
    pairs, states = rows.shape
    if states < SPARSE_FROM_STATES or entries >= SPARSE_BELOW_DENSITY * pairs * states:
        return rows.toarray() if sparse.issparse(rows) else rows
    rows = sparse.csr_array(rows)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    index = sparse.get_index_dtype(maxval=max(entries, pairs))
    rows.indices, rows.indptr = rows.indices.astype(index), rows.indptr.astype(index)
    return rows
