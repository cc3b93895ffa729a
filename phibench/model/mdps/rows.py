"""Transitions and rewards with one row per pair: checked, completed and stored at their best."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from phibench.model.arrays import Bools, Floats, Matrix
from phibench.model.errors import InputError

ROW_TOLERANCE = 2e-4  # a row this close to 1 was only rounded when it was saved
EXACT_TO = 1e-15  # a sum this close to 1 is left alone, so that a saved model reads back the same
LARGEST_REWARD = 1e100
SPARSE_FROM_STATES = 33
SPARSE_BELOW_DENSITY = 0.1


@dataclass
class Draft:
    """A model as it was given, which `complete` changes in place into one that can be solved."""

    rows: Matrix
    r: Floats
    states: Sequence[Any]
    actions: Sequence[Any]
    notes: list[str] = field(default_factory=list)

    def complete(self, normalize: bool) -> None:
        self.rows = _in_best_form(self.rows)  # also first, so that every form rounds alike
        self._check_entries()
        infeasible = np.isneginf(self.r.max(axis=1))
        self._normalise(normalize)
        self._refuse_dead_ends(infeasible)
        self._close_ends()
        self.rows = _in_best_form(self.rows)
        self.r += 0  # −0 would have a digest of its own

    @property
    def _available(self) -> Bools:
        return self.r > -np.inf

    def _refuse(self, pairs: Bools, problem: str) -> None:
        if pairs.any():
            where = pair_name(self.states, self.actions, pairs.argmax())
            # What was ignored is often the cause.
            ignored = [note for note in self.notes if note.startswith("Ignored")]
            raise InputError(" ".join([where, problem, *ignored]))

    def _check_entries(self) -> None:
        self._refuse(~np.isfinite(self.rows.sum(axis=1)), "has a NaN or infinite probability.")
        self._refuse((self.rows < 0).sum(axis=1) > 0, "has a negative probability.")
        self._refuse(np.isnan(self.r), "has a NaN reward. Use -inf for an unavailable action.")
        self._refuse(
            self._available & (np.abs(self.r) > LARGEST_REWARD),
            f"has a reward beyond ±{LARGEST_REWARD:g}. Use -inf for an unavailable action.",
        )

    def _normalise(self, normalize: bool) -> None:
        totals = self.rows.sum(axis=1)
        empty = (totals == 0).reshape(self.r.shape)
        self._refuse(
            empty.all(axis=1, keepdims=True) & self._available & (self.r != 0),
            "has a reward but no transitions. Lead it to a terminal state, or make the reward 0.",
        )
        self.r[empty] = -np.inf
        used = self._available.ravel()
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
        divisor = np.where(used, np.where(error > EXACT_TO, totals, 1), np.inf)
        if sparse.issparse(self.rows):
            self.rows.data /= np.repeat(divisor, np.diff(self.rows.indptr))
        else:
            self.rows /= divisor[:, None]

    def _refuse_dead_ends(self, infeasible: Bools) -> None:
        """Where rewards can be negative, a value of 0 would turn such a state into a refuge."""
        if infeasible.any() and (self.r[self._available] < 0).any():
            entered = infeasible & (self.rows.sum(axis=0) > 0)
            if entered.any():
                raise InputError(
                    f"state {self.states[entered.argmax()]} has no feasible action, as all its "
                    "rewards are -inf, and yet it can be entered. Give -inf to the actions that "
                    "lead there too or, if it is terminal, let it stay there with reward 0."
                )

    def _close_ends(self) -> None:
        ends = np.flatnonzero(~self._available.any(axis=1))
        if len(ends):
            self.r[ends, 0] = 0
            named = listed([self.states[s] for s in ends[:6]], 5)
            self.notes.append(f"With no way out, these states absorb with reward 0: {named}.")
            loops = (np.ones(len(ends)), (ends * self.r.shape[1], ends))
            self.rows = self.rows + sparse.csr_array(loops, shape=self.rows.shape)


def pair_name(states: Sequence[Any], actions: Sequence[Any], pair: Any) -> str:
    """Row `pair` of the transitions, in the user's labels."""
    state, action = divmod(int(pair), len(actions))
    return f"state {states[state]}, action {actions[action]}"


def listed(names: Sequence[Any], most: int) -> str:
    """The first of these names, for a message."""
    return ", ".join(map(str, names if len(names) <= most else [*names[:most], "…"]))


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
