"""A model from a transition list, and perhaps a list of rewards."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from phibench.model.arrays import Floats, Ints
from phibench.model.errors import InputError, located, require, unknown
from phibench.model.mdps.forms.parts import Hints, Parts
from phibench.model.mdps.forms.transitions import Transitions
from phibench.model.mdps.lists.cells import Cells
from phibench.model.mdps.lists.coding import EVERY, WILDCARD, coded, spread
from phibench.model.mdps.lists.columns import Columns
from phibench.model.mdps.lists.ensembles import one_model
from phibench.model.mdps.lists.frames import cells_of
from phibench.model.mdps.lists.header import has_role
from phibench.model.mdps.lists.joining import joined
from phibench.model.mdps.lists.numbers import read_numbers

_KEYS = ("state", "action", "next_state")
_CONSTANTS = ("gamma", "tie_tolerance")


def from_list(listing: Any, rewards: Any, hints: Hints) -> Parts:
    """Each is Cells or a data frame, and `rewards` may be None."""
    table, reward_table = _tables(listing, rewards, hints)
    numbers = _numbers(table, with_rewards=reward_table is None)
    keys = {role: table.text(role) for role in _KEYS}
    states, (state, successor) = coded(
        [keys["state"], keys["next_state"]], "states", hints.match_case
    )
    actions, (action,) = coded([keys["action"]], "actions", hints.match_case)
    triples = np.stack([state, action, successor])
    origin, triples, notes = _without_wildcards(triples, len(states), len(actions))
    transitions = Transitions(
        states,
        actions,
        state=triples[0],
        action=triples[1],
        successor=triples[2],
        probability=numbers.get("probability", np.ones(table.count))[origin],
        reward=numbers.get("reward", np.zeros(table.count))[origin],
    )
    transitions = one_model(transitions, table, origin, hints.outcome)
    if (
        "probability" not in table
        and np.bincount(transitions.pair, transitions.probability).max() > 1.5
    ):
        raise table.missing("probability")
    if reward_table:
        with located("the rewards"):
            transitions, more = _with_rewards(transitions, keys, reward_table, hints)
        notes += more
    cut_short = transitions.cut_short(table.flags("terminated")[origin])
    parts = transitions.ending(cut_short, "(end)").parts()
    if "start_probability" in numbers:
        parts.mu = _start(transitions, numbers["start_probability"][origin])
    constants: dict[str, Any] = {
        role: np.nanmax(numbers[role]) for role in _CONSTANTS if role in numbers
    }
    return replace(parts, notes=[*table.notes(), *notes], **constants)


def _tables(listing: Any, rewards: Any, hints: Hints) -> tuple[Columns, Columns | None]:
    first, *second = (
        table if isinstance(table, Cells) else cells_of(table)
        for table in (listing, rewards)
        if table is not None
    )
    tables = [first, *second]
    for role, name in hints.names.items():
        if not any(has_role(table.names, hints.names, [role]) for table in tables):
            raise unknown("column", str(name), {name for table in tables for name in table.names})
    if not second:
        return Columns(first, hints.names), None
    with located("the rewards"):
        reward_table = Columns(second[0], _own_names(second[0], hints))
    return Columns(first, _own_names(first, hints)), reward_table


def _own_names(table: Cells, hints: Hints) -> dict[str, str]:
    """Two lists need not call a column the same."""
    return {r: name for r, name in hints.names.items() if has_role(table.names, hints.names, [r])}


def _numbers(table: Columns, with_rewards: bool) -> dict[str, Floats]:
    """By role, with costs as rewards."""
    payoff = "cost" if "cost" in table else "reward"
    require(
        with_rewards or payoff not in table,
        f"it has a {payoff} column, and rewards of their own are given too. Keep one of them.",
    )
    columns = {payoff: table.filled(payoff)} if with_rewards else {}
    if "probability" in table:
        columns["probability"] = table.filled("probability")
    if "start_probability" in table:
        columns["start_probability"] = table.read("start_probability")
    for role in _CONSTANTS:
        if role in table and pc.count_distinct(table.peek(role)).as_py() == 1:
            columns[role] = table.read(role)
    numbers = read_numbers(table.cells, columns)
    if "cost" in numbers:
        numbers["reward"] = 0 - numbers.pop("cost")
    return numbers


def _without_wildcards(triples: Ints, states: int, actions: int) -> tuple[Ints, Ints, list[str]]:
    """The row that each transition comes from, the transitions, and a note."""
    origin, notes = np.arange(triples.shape[1]), []
    for axis, (role, count) in enumerate(zip(_KEYS, (states, actions, states), strict=True)):
        if triples[axis].min() == EVERY:
            rows, written = spread(triples[axis], count)
            origin, triples = origin[rows], triples[:, rows]
            triples[axis] = written
            notes.append(f"As the {role}, {WILDCARD} stands for all {count:,} of them.")
    return origin, triples, notes


def _with_rewards(
    transitions: Transitions, listed: dict[str, Any], table: Columns, hints: Hints
) -> tuple[Transitions, list[str]]:
    """`listed` has the transitions' columns of labels, whose spellings the rewards may use."""
    payoff = "cost" if "cost" in table else "reward"
    values = read_numbers(table.cells, {payoff: table.filled(payoff)})[payoff]
    own = {role: table.text(role) for role in _KEYS if role in table}
    if hints.rewards_by == "next_state" and "state" in own and "next_state" not in own:
        own["next_state"] = own.pop("state")
    if not own:
        raise table.missing("state")
    keys = np.full((3, table.count), EVERY)
    for role, column in own.items():
        kind, known = "states", [listed["state"], listed["next_state"]]
        if role == "action":
            kind, known = "actions", [listed["action"]]
        keys[_KEYS.index(role)] = _among(known, column, kind, table.cells, hints.match_case)
    rewards, notes = joined(
        transitions, keys, 0 - values if payoff == "cost" else values, table.cells
    )
    return replace(transitions, reward=rewards), [*table.notes(), *notes]


def _among(known: list[Any], column: Any, kind: str, table: Cells, match_case: bool | None) -> Ints:
    """The indices of `column` among the labels of the `known` columns."""
    _, (*theirs, own) = coded([*known, column], kind, match_case)
    if (strange := ~np.isin(own, np.concatenate([*theirs, [EVERY]]))).any():
        row = int(strange.argmax())
        raise InputError(
            f"{table.place_of(row)} has {column[row].as_py()!r}, which is not among the {kind} of "
            "the transitions."
        )
    return own


def _start(transitions: Transitions, given: Floats) -> Floats:
    """μ, from a column that has a state's probability on any of its rows."""
    state, given = transitions.state[~np.isnan(given)], given[~np.isnan(given)]
    mu = np.zeros(len(transitions.states))
    mu[state] = given
    if (differs := mu[state] != given).any():
        label = transitions.states[state[differs.argmax()]]
        raise InputError(f"state {label} has two values of start_probability. Give it one.")
    return mu
