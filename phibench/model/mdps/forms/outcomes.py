"""Tables in which P[s][a] lists the outcomes (probability, next state, reward, done)."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from phibench.model.arrays import Bools, Ints
from phibench.model.errors import InputError, require
from phibench.model.mdps.forms.labels import labelled, plain
from phibench.model.mdps.forms.parts import Parts
from phibench.model.mdps.forms.transitions import Transitions

_FORM = (
    "Give rewards r, or list the outcomes in P[s][a], each as "
    "(probability, next state, reward, done)."
)


def from_outcomes(table: Any) -> Parts:
    transitions, done = listed_outcomes(table, keeps_last_states=True)
    return transitions.ending(transitions.cut_short(done), "(end)").parts()


def listed_outcomes(table: Any, keeps_last_states: bool) -> tuple[Transitions, Bools]:
    """The transitions, and which of them end the episode.

    With `keeps_last_states`, a state counts even if it is only named as where an episode ends.
    """
    states, actions = _Labels(), _Labels()
    entries = [(s, states.code(s), choices) for s, choices in _items(table, "P")]
    listed = []
    for s, state, choices in entries:
        for a, outcomes in _items(choices, f"P[{s!r}]"):
            for _, outcome in _items(outcomes, f"P[{s!r}][{a!r}]"):
                if not _is_outcome(outcome):
                    raise InputError(f"P[{s!r}][{a!r}] holds {outcome!r:.60}. {_FORM}")
                probability, successor, reward, done = (*outcome, False)[:4]
                is_nowhere = done and (successor is None or not keeps_last_states)
                to = state if is_nowhere else states.code(successor)
                listed.append((state, actions.code(a), to, probability, reward, done))
    require(listed, f"P has no outcomes. {_FORM}")
    try:
        columns = np.array(listed, float).T
    except OverflowError:
        raise InputError("P holds a number too large for a float.") from None
    (state_labels, state_at), (action_labels, action_at) = states.sorted(), actions.sorted()
    state_codes, action_codes, successor_codes = columns[:3].astype(np.int64)
    transitions = Transitions(
        state_labels,
        action_labels,
        state=state_at[state_codes],
        action=action_at[action_codes],
        successor=state_at[successor_codes],
        probability=columns[3],
        reward=columns[4],
    )
    return transitions, columns[5] > 0


class _Labels:
    """Numbers the labels as they come. JSON's key "3" and its number 3 are one label."""

    def __init__(self) -> None:
        self._codes: dict[Any, int] = {}

    def code(self, label: Any) -> int:
        return self._codes.setdefault(plain(label), len(self._codes))

    def sorted(self) -> tuple[list[Any], Ints]:
        given = list(self._codes)
        labels, index = labelled([str(label) for label in given], "labels", match_case=True)
        for label, at in zip(given, index, strict=True):
            if isinstance(label, tuple):
                labels[at] = label
        return labels, index


def _items(container: Any, name: str) -> Iterable[tuple[Any, Any]]:
    if isinstance(container, Mapping):
        return container.items()
    if isinstance(container, list | tuple) or np.ndim(container) > 0:
        return enumerate(container)
    raise InputError(f"{name} is {container!r:.60}. {_FORM}")


def _is_outcome(outcome: Any) -> bool:
    return (
        (isinstance(outcome, list | tuple) or np.ndim(outcome) == 1)
        and len(outcome) in (3, 4)
        and isinstance(outcome[0], Real)
        and isinstance(outcome[2], Real | np.bool_)
        and (len(outcome) == 3 or (np.isscalar(outcome[3]) and outcome[3] in (0, 1)))
    )
