"""From a table whose lists sweep to one Choice for each combination."""

import inspect
import math
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

from phibench.model.errors import InputError, require
from phibench.registry.catalogue import Registry
from phibench.registry.sources import digest_of
from phibench.suite.spec import FORMULA, Choice

MOST_RUNS = 200_000


def require_few_enough(count: int) -> None:
    require(
        count <= MOST_RUNS,
        f"this makes {count:,} runs or more, and a suite may have {MOST_RUNS:,}. Split it up.",
    )


def swept(name: str, value: Any) -> list[Any]:
    require(value != [], f"{name} is an empty list. Give it at least one value.")
    return value if isinstance(value, list) else [value]


def choices(
    registry: Registry, kind: str, name: Any, table: dict[str, Any], folder: Path
) -> Iterator[tuple[Choice, dict[str, Any]]]:
    """Each combination, with those of its values that come from a sweep."""
    if not isinstance(name, str):
        raise InputError(f"the {kind} must be named by a string, not {name!r}.")
    if kind == FORMULA:
        for values, varied in _combinations(table, lambda key, value: False):
            yield Choice(kind, name, values), varied
        return
    entry = registry.find(kind, name)

    def is_one_value(key: str, value: list[Any]) -> bool:
        return entry.parameter(key).takes_list

    for given, varied in _combinations(table, is_one_value):
        values = entry.checked(given, folder)
        defaults = {
            key: parameter.default
            for key, parameter in entry.parameters.items()
            if key not in values and key != "seed" and _is_plain(parameter.default)
        }
        files = [value for value in values.values() if isinstance(value, Path)]
        source = entry.plugin.digest + digest_of(files)
        yield Choice(kind, name, values, defaults, source), varied


def named_choices(
    registry: Registry, kind: str, table: Any, folder: Path
) -> list[tuple[Choice, dict[str, Any]]]:
    """For a name, or a table `{ name = ..., parameters }`."""
    table = {"name": table} if isinstance(table, str) else table
    require(
        isinstance(table, dict) and "name" in table,
        f'give the {kind} as a name, or as a table such as {{ name = "...", ... }}.',
    )
    rest = {key: value for key, value in table.items() if key != "name"}
    names = swept("name", table["name"])
    return [found for name in names for found in choices(registry, kind, name, rest, folder)]


def _combinations(
    table: dict[str, Any], is_one_value: Callable[[str, list[Any]], bool]
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    axes = {
        key: swept(key, value)
        for key, value in table.items()
        if isinstance(value, list) and not is_one_value(key, value)
    }
    require_few_enough(math.prod(map(len, axes.values())))
    for combination in product(*axes.values()):
        varied = dict(zip(axes, combination, strict=True))
        yield table | varied, {key: varied[key] for key in axes if len(axes[key]) > 1}


def _is_plain(default: Any) -> bool:
    return default is not inspect.Parameter.empty and isinstance(default, bool | int | float | str)
