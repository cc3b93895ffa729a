"""A model from arrays that go by names: a dict, a JSON object, or a file of NumPy's or MATLAB's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from phibench.model.errors import InputError, require, unknown
from phibench.model.mdps.forms.arrays import NEXT_STATES, from_arrays
from phibench.model.mdps.forms.layout import dense, depth, is_per_action, numbers
from phibench.model.mdps.forms.outcomes import from_outcomes
from phibench.model.mdps.forms.parts import Hints, Parts

# For each role, its names. An earlier group hides the later ones: beside P, p is a parameter and Q
# holds values.
_NAMES = {
    "P": ("P", "p", "Q"),
    "next_state": ("next_state next_states",),
    "r": ("r R",),
    "cost": ("cost costs",),
    "gamma": ("gamma discount", "beta"),
    "mu": ("mu", "isd initial_state_distrib"),
    "s_indices": ("s_indices",),
    "a_indices": ("a_indices",),
}
_ROLE_OF = {name: role for role, groups in _NAMES.items() for name in " ".join(groups).split()}


@dataclass(frozen=True, eq=False)
class Archive(Mapping[str, Any]):
    """A file's arrays, of which only those that are asked for are loaded."""

    names: list[str]
    load: Callable[[str], Any]
    is_matlab: bool = False

    def __getitem__(self, name: str) -> Any:
        return self.load(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def is_named(thing: Any, hints: Hints) -> bool:
    """Whether it holds arrays by name. A table of outcomes, too, may have a state called P."""
    if isinstance(thing, Archive):
        return True
    if not isinstance(thing, Mapping):
        return False
    names = [name for name in thing if name in _ROLE_OF or name in hints.names.values()]
    return bool(hints.names) or not all(_is_one_state(thing[name]) for name in names)


def from_named(arrays: Mapping[str, Any], rewards: Any, hints: Hints) -> Parts:
    """`rewards`, unless None, is an array or more named arrays."""
    if rewards is not None and not isinstance(rewards, Mapping):
        rewards = {hints.names.get("r", "r"): rewards}
    sources = dict.fromkeys(arrays, arrays) | dict.fromkeys(rewards or (), rewards)
    chosen = _chosen([str(name) for name in sources], hints.names)
    found = {role: sources[name][name] for role, name in chosen.items()}
    if "next_state" in found:
        found["P"], hints = found["next_state"], replace(hints, layout=NEXT_STATES)
    if getattr(arrays, "is_matlab", False):
        found |= _counted_from_zero(found, hints)
    parts = _model(found, hints, ", ".join(map(str, sources)))
    if "gamma" in found:
        gamma = np.asarray(found["gamma"])
        parts.gamma = gamma.item() if gamma.size == 1 else gamma
    if "mu" in found:
        mu = found["mu"]
        parts.mu = mu if isinstance(mu, Mapping) else np.ravel(dense(numbers(mu, "mu")))
    if ignored := [str(name) for name in sources if name not in chosen.values()]:
        parts.notes.insert(0, f"Ignored these keys: {', '.join(ignored)}.")
    return parts


def _model(found: dict[str, Any], hints: Hints, present: str) -> Parts:
    P, r = found["P"], found.get("r")
    if "cost" in found:
        cost = found["cost"]
        r = [-m for m in np.ravel(cost)] if is_per_action(cost) else -1.0 * numbers(cost, "cost")
    if r is not None:
        pairs = {role: found[role] for role in ("s_indices", "a_indices") if role in found}
        return from_arrays(P, r, replace(hints, **pairs))
    require(isinstance(P, Mapping) or depth(P) > 3, _lacks("r", present))
    return from_outcomes(P)


def _chosen(present: list[str], given: Mapping[str, str]) -> dict[str, str]:
    """For each role that is filled, its name in `present`."""
    chosen = {}
    for role, name in given.items():
        if role not in _ROLE_OF:
            raise unknown("key", role, _NAMES)
        if name not in present:
            raise unknown("array", str(name), present)
        chosen[_ROLE_OF[role]] = name
    said = set(chosen)
    free = [name for name in present if name not in chosen.values()]
    for role in [role for role in _NAMES if role not in said]:
        groups = [group.split() for group in _NAMES[role]]
        exact = ([name for name in free if name in group] for group in groups)
        loose = ([name for name in free if name.lower() in group] for group in groups)
        names = next(filter(None, [*exact, *loose]), [])
        require(len(names) < 2, _either(role, names))
        if names:
            chosen[role] = names[0]
    for rivals in ({"P", "next_state"}, {"r", "cost"}):
        if rivals <= set(chosen):
            require(
                len(rivals & said) == 1, _either(min(rivals), [chosen[r] for r in sorted(rivals)])
            )
            del chosen[(rivals - said).pop()]
    require("P" in chosen or "next_state" in chosen, _lacks("P", ", ".join(present)))
    return chosen


def _either(role: str, names: list[str]) -> str:
    example = f'keys = {{ {role} = "{"".join(names[:1])}" }}'
    return f"it has both {' and '.join(names)}. Say which to use, as in {example}."


def _lacks(role: str, present: str) -> str:
    return (
        f"it has no array {role}, only {present or 'nothing'}. "
        f'Say which it is, with keys = {{ {role} = "..." }}.'
    )


def _counted_from_zero(found: dict[str, Any], hints: Hints) -> dict[str, Any]:
    """MATLAB counts from 1, and SciPy, which writes the same files, from 0."""
    if hints.layout == NEXT_STATES:
        P = dense(numbers(found["P"], "P"))
        if P.size and P.min() > 0 and P.max() < len(P):
            raise InputError(
                "its next states may count from 0 or from 1, as neither 0 nor the last occurs. "
                "Save them as a transition list."
            )
        return {"P": P - 1 if P.all() else P}
    pairs = {
        role: numbers(found[role], role) for role in ("s_indices", "a_indices") if role in found
    }
    from_one = all(np.all(values) for values in pairs.values())
    return {role: values - 1 for role, values in pairs.items()} if from_one else {}


def _is_one_state(value: Any) -> bool:
    return isinstance(value, Mapping) and depth(value) in (1, 2, 3)
