"""Rewards from a list of their own, by any of the state, the action and the next state."""

import numpy as np

from phibench.model.arrays import Floats, Ints
from phibench.model.errors import InputError
from phibench.model.mdps.forms.transitions import Transitions
from phibench.model.mdps.lists.cells import Cells
from phibench.model.mdps.lists.coding import EVERY


def joined(
    transitions: Transitions, keys: Ints, rewards: Floats, table: Cells
) -> tuple[Floats, list[str]]:
    """Each transition's reward, and notes. A row that says more overrides one that says less.

    `keys` has shape (3, rows): each row's state, action and next state, or EVERY.
    """
    triples = np.stack([transitions.state, transitions.action, transitions.successor])
    sizes = len(transitions.states), len(transitions.actions), len(transitions.states)
    says = keys != EVERY
    source = np.full(triples.shape[1], -1)  # the row that each transition takes its reward from
    is_used = np.zeros(len(rewards), bool)

    def refuse_conflicts(rows: Ints, others: Ints) -> None:
        if (differ := ~np.isclose(rewards[rows], rewards[others], 0, 0, equal_nan=True)).any():
            places = (table.place_of(int(some[differ.argmax()])) for some in (rows, others))
            raise InputError(f"{' and '.join(places)} give one transition two rewards. Keep one.")

    for pattern in sorted(np.unique(says, axis=1).T, key=sum, reverse=True):
        rows = np.flatnonzero((pattern == says.T).all(axis=1))
        own, wanted = (
            np.ravel_multi_index(tuple(np.where(pattern[:, None], codes, 0)), sizes)
            for codes in (keys[:, rows], triples)
        )
        distinct, first, repeats = np.unique(own, return_index=True, return_inverse=True)
        refuse_conflicts(rows[first][repeats], rows)
        at = np.searchsorted(distinct, wanted).clip(max=len(distinct) - 1)
        matches, row = distinct[at] == wanted, rows[first[at]]
        rivals = matches & (source >= 0) & (pattern & ~says.T[source]).any(axis=1)
        refuse_conflicts(source[rivals], row[rivals])
        source = np.where(matches & (source < 0), row, source)
        is_used[rows] = np.isin(own, wanted)
    unused = ~is_used & (rewards != 0) & (rewards > -np.inf)
    if (lost := unused & ~says[2]).any():
        raise InputError(
            f"{table.place_of(int(lost.argmax()))} has a reward but no transitions. Give it some "
            'or, if it is paid on arrival, say rewards_by = "next_state".'
        )
    notes = []
    if unused.any():
        notes.append(f"Ignored {unused.sum():,} rewards of transitions that are not listed.")
    if (source < 0).any():
        notes.append(f"{(source < 0).sum():,} transitions have no reward listed, and pay 0.")
    return np.where(source >= 0, rewards[source], 0.0), notes
