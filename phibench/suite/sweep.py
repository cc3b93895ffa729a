"""From a table whose lists sweep to one Choice for each combination."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from phibench.formula.build import from_formula
from phibench.model.errors import InputError, require
from phibench.registry.catalogue import Registry
from phibench.registry.entry import Entry
from phibench.registry.own import own_code
from phibench.registry.sources import digest_of_files
from phibench.suite.spec import FORMULA, Choice
from phibench.suite.values import caption_of

MOST_RUNS = 200_000


def require_few_enough(count: int) -> None:
    require(
        count <= MOST_RUNS,
        f"this makes {count:,} runs or more, and a suite may have {MOST_RUNS:,}. Split it up.",
    )


def swept(name: str, value: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    require(values, f"{name} is an empty list. Give it at least one value.")
    return values


@dataclass(frozen=True)
class Scope:
    """What the names in an experiment are looked up in."""

    registry: Registry
    folder: Path
    namesakes: frozenset[str] = frozenset()  # names that several of its files have

    def caption(self, given: Any, checked: Any) -> Any:
        """A file goes by its name, unless only its folder tells it from another."""
        if not isinstance(checked, Path):
            return caption_of(checked)
        path = Path(given)
        return path.as_posix() if path.name in self.namesakes else path.name


def namesakes_in(tables: Any) -> frozenset[str]:
    """Any text may be a path: which is, only its parameter can say."""
    names = Counter(path.name for path in set(_as_paths(tables)))
    return frozenset(name for name, count in names.items() if count > 1)


def choices(
    scope: Scope, kind: str, name: Any, table: dict[str, Any]
) -> Iterator[tuple[Choice, dict[str, Any]]]:
    """Each combination, with the captions of those of its values that come from a sweep."""
    if not isinstance(name, str):
        raise InputError(f"the {kind} must be named by a string, not {name!r}.")
    if kind == FORMULA:
        code = own_code(from_formula.__module__)
        for values, varied in _combinations(table, lambda key: False):
            choice = Choice(kind, name, values, captions=caption_of(values), code=code)
            yield choice, {key: choice.captions[key] for key in varied}
        return
    entry = scope.registry.find(kind, name)
    for given, varied in _combinations(table, lambda key: entry.parameter(key).takes_list):
        choice = _choice(scope, entry, given)
        yield choice, {key: choice.captions[key] for key in varied}


def named_choices(scope: Scope, kind: str, table: Any) -> list[tuple[Choice, dict[str, Any]]]:
    """For a name, or a table `{ name = ..., parameters }`."""
    table = {"name": table} if isinstance(table, str) else table
    require(
        isinstance(table, dict) and "name" in table,
        f'give the {kind} as a name, or as a table such as {{ name = "...", ... }}.',
    )
    rest = {key: value for key, value in table.items() if key != "name"}
    names = swept("name", table["name"])
    return [found for name in names for found in choices(scope, kind, name, rest)]


def _choice(scope: Scope, entry: Entry, given: dict[str, Any]) -> Choice:
    values = entry.checked(given, scope.folder)
    defaults = {
        key: parameter.default
        for key, parameter in entry.parameters.items()
        if key not in values and key != "seed" and _is_plain(parameter.default)
    }
    return Choice(
        entry.kind,
        entry.name,
        values,
        defaults,
        captions={key: scope.caption(given[key], value) for key, value in values.items()},
        version=entry.plugin.digest,
        code=entry.code,
        data=digest_of_files(value for value in values.values() if isinstance(value, Path)),
        is_own=entry.plugin.is_own,
    )


def _as_paths(value: Any) -> Iterator[Path]:
    if isinstance(value, str | Path):
        yield Path(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _as_paths(item)


def _combinations(
    table: dict[str, Any], is_one_value: Callable[[str], bool]
) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each, with the keys that vary."""
    axes = {
        key: swept(key, value)
        for key, value in table.items()
        if isinstance(value, list) and not is_one_value(key)
    }
    require_few_enough(math.prod(map(len, axes.values())))
    varied = [key for key, values in axes.items() if len(values) > 1]
    for combination in product(*axes.values()):
        yield table | dict(zip(axes, combination, strict=True)), varied


def _is_plain(default: Any) -> bool:
    return default is not inspect.Parameter.empty and isinstance(default, bool | int | float | str)
