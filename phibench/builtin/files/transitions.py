"""An MDP from a transition list."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phibench.builtin.files.numbers import read_numbers
from phibench.builtin.files.table import TextColumns, read_table
from phibench.builtin.transitions import from_columns
from phibench.model.arrays import Bools, Floats, Ints
from phibench.model.errors import InputError
from phibench.model.mdps.mdp import MDP

_TRUE, _FALSE = ["true", "1", "1.0", "yes", "y", "t"], ["false", "0", "0.0", "no", "n", "f", ""]


def read_transitions(
    path: Path, gamma: float, normalize: bool, match_case: bool | None, tie_tolerance: float
) -> MDP:
    table = read_table(path)
    probability, reward = read_numbers(table, ("probability", "reward"))
    both = pa.concat_arrays([table.columns["state"], table.columns["next_state"]])
    states, codes = _labelled(both, "states", match_case)
    actions, action = _labelled(table.columns["action"], "actions", match_case)
    state, successor = codes.reshape(2, -1)
    if "terminated" in table.columns:
        cut_short = _flags(table) & _goes_on(state, successor, reward, len(states))[successor]
        if cut_short.any():
            states, successor = [*states, "(end)"], np.where(cut_short, len(states), successor)
    reward = -reward if table.is_cost else reward
    columns = state, action, successor, probability, reward
    return from_columns(
        *columns, states, actions, gamma, normalize=normalize, tie_tolerance=tie_tolerance
    )


def _labelled(cells: Any, kind: str, match_case: bool | None) -> tuple[list[Any], Ints]:
    """The labels, whole numbers in their order and names as they come, and each cell's index."""
    coded = cells.dictionary_encode()
    texts, codes = coded.dictionary, coded.indices.to_numpy()
    if pc.all(pc.match_substring_regex(texts, r"^-?(0|[1-9]\d{0,17})([.,]0{1,2})?$")).as_py():
        whole = pc.cast(pc.replace_substring_regex(texts, "[.,].*", ""), pa.int64())
        numbers, index = np.unique(whole.to_numpy(), return_inverse=True)
        return numbers.tolist(), index[codes]
    labels: dict[str, tuple[int, str]] = {}
    merged = []
    for text in pc.utf8_normalize(texts, "NFC").to_pylist():
        key = " ".join((text if match_case else text.casefold()).split())
        if key.isdigit() and not match_case:
            key = key.lstrip("0")
        at, first = labels.setdefault(key, (len(labels), text))
        if match_case is None and first.split() != text.split():
            raise InputError(
                f"the {kind} {first!r} and {text!r} differ only in letter case or leading zeros. "
                "Spell them alike, or set match_case = true if they differ and false if not."
            )
        merged.append(at)
    return [text for _, text in labels.values()], np.array(merged)[codes]


def _flags(table: TextColumns) -> Bools:
    cells = pc.utf8_lower(table.columns["terminated"])
    if (row := pc.index(pc.is_in(cells, pa.array(_TRUE + _FALSE)), False).as_py()) >= 0:
        raise InputError(
            f"line {table.line_of(row)} has {cells[row].as_py()!r} for whether the episode ends. "
            "Write true or false, or rename that column if it means something else."
        )
    return pc.is_in(cells, pa.array(_TRUE)).to_numpy(zero_copy_only=False)


def _goes_on(state: Ints, successor: Ints, reward: Floats, states: int) -> Bools:
    """The states that do not simply absorb with reward 0."""
    return np.bincount(state, (successor != state) | (reward != 0), states) > 0
