"""What the columns of a transition list mean, going by their names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from phibench.model.errors import InputError, require, unknown

# For each role, its plain names, then names that count only when no column has a plain one.
_NAMES = {
    "state": (
        "state s from fromstate statefrom idstatefrom currentstate sourcestate",
        "source src origin start startstate current st s0 obs",
    ),
    "action": ("action a idaction", "act at actionid decision choice control"),
    "next_state": (
        "nextstate s' to tostate stateto idstateto snext nexts sprime state' statenext "
        "targetstate newstate",
        "next target destination dest dst end endstate successor sp s1 s2 st1 ns nextobs",
    ),
    "probability": ("probability p prob transitionprobability", "pr proba probabilities chance"),
    "reward": ("reward r rewards", "rew rt payoff"),
    "cost": ("cost", ""),
    "terminated": ("terminated done terminal", "isterminated isdone isterminal"),
    "outcome": ("idoutcome", ""),
    "start_probability": ("startprobability", ""),
    "gamma": ("gamma", ""),
    "tie_tolerance": ("tietolerance", ""),
}
_MAIN = ("state", "action", "next_state", "probability", "reward", "cost")


def roles_named(names: Sequence[str], given: Mapping[str, str]) -> int:
    """How many of the main columns these names fill: how much they look like a header."""
    return sum(map(bool, _candidates(names, given, _MAIN).values()))


def has_role(names: Sequence[str], given: Mapping[str, str], roles: Sequence[str]) -> bool:
    return any(_candidates(names, given, roles).values())


def roles_of(names: Sequence[str], given: Mapping[str, str]) -> dict[str, int]:
    """For each role that is filled, its column. `given` has the user's own names."""
    roles = {}
    for role, found in _candidates(names, given, list(_NAMES)).items():
        if len(found) > 1:
            raise InputError(
                f"{' and '.join(repr(names[at]) for at in found)} could each be the {role} "
                f"column. Rename all but one, or say {naming(role, names[found[0]])}."
            )
        if found:
            roles[role] = found[0]
    if "reward" in roles and "cost" in roles:
        reward, cost = names[roles["reward"]], names[roles["cost"]]
        require(
            ("reward" in given) != ("cost" in given),
            f"it has both {reward!r} and {cost!r}. Combine them, or say which to use with "
            f"{naming('reward', reward)} or {naming('cost', cost)}.",
        )
        del roles["cost" if "reward" in given else "reward"]
    return roles


def naming(role: str, name: str = "...") -> str:
    return f'columns = {{ {role} = "{name}" }}'


def _candidates(
    names: Sequence[str], given: Mapping[str, str], roles: Sequence[str]
) -> dict[str, list[int]]:
    for role in given:
        if role not in _NAMES:
            raise unknown("role in columns,", role, _NAMES)
    said = {role: _folded(str(name)) for role, name in given.items()}
    folded = [_folded(name) for name in names]
    free = {at: _plain(name) for at, name in enumerate(folded) if name not in said.values()}
    found = {}
    for role in roles:
        plain, other = (spellings.split() for spellings in _NAMES[role])
        plurals = [f"{name}s" for name in (*plain, *other) if len(name) > 2]
        matches = ([at for at in free if free[at] in group] for group in (plain, other, plurals))
        found[role] = (
            [at for at, name in enumerate(folded) if name == said[role]]
            if role in said
            else next(filter(None, matches), [])
        )
    return found


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _plain(name: str) -> str:
    """Without punctuation or a remark in brackets: `next state (id)` is `nextstate`."""
    bare = re.sub(r"\(.*|\[.*", "", name)
    return re.sub(r"[^a-z0-9']", "", re.sub("[′’`´]", "'", bare))
