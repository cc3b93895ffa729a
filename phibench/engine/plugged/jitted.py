"""A copy of a user's function that numba can follow into the user's own helpers."""

import dis
import math
from collections.abc import Callable
from types import BuiltinFunctionType, CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from phibench.engine.native.elementary import SUBSTITUTES
from phibench.engine.plugged.introspect import (
    MOST_HELPERS,
    closure_of,
    globals_of,
    is_users,
    named,
    names_in,
)


def jitted(subject: Any, options: dict[str, Any]) -> Any:
    """`subject` with numba applied to it and its helpers. Raises TypeError where that is unsafe."""
    budget = iter(range(MOST_HELPERS))

    def of(value: Any, names: tuple[str, ...]) -> Any:
        if isinstance(value, np.ufunc | BuiltinFunctionType):
            return SUBSTITUTES.get(value, value)
        if value is np or value is math:
            return _stand_in(value, names, lambda member: of(member, ()))
        if not is_users(value):
            return value
        if next(budget, None) is None:
            raise TypeError("it is recursive, or has too many helpers")
        if isinstance(value, ModuleType):
            return _stand_in(value, names, lambda member: of(member, names))
        if _assigns_nonlocal(value):
            raise TypeError("numba would forget what is assigned to a nonlocal")
        names = names_in(value.__code__)
        namespace = {name: of(member, names) for name, member in globals_of(value).items()}
        namespace["__name__"] = value.__module__
        cells = tuple(CellType(of(cell, names)) for cell in closure_of(value))
        clone = FunctionType(value.__code__, namespace, value.__name__, value.__defaults__, cells)
        clone.__kwdefaults__ = value.__kwdefaults__
        return numba.njit(clone, **options)

    return of(subject, ())


def _stand_in(
    module: ModuleType, names: tuple[str, ...], convert: Callable[[Any], Any]
) -> ModuleType:
    """A module with just the members that a function may name."""
    stand_in = ModuleType(module.__name__)
    for name, member in named(vars(module), names).items():
        setattr(stand_in, name, convert(member))
    return stand_in


def _assigns_nonlocal(function: FunctionType) -> bool:
    stores = (step for step in dis.get_instructions(function) if step.opname == "STORE_DEREF")
    return any(step.argval in function.__code__.co_freevars for step in stores)
