"""A copy of a user's function that numba can follow into the user's own helpers."""

import dis
import math
from types import BuiltinFunctionType, CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from phibench.engine.elementary import SUBSTITUTES
from phibench.engine.introspect import DEEPEST, closure_of, is_users, named, names_in


def jitted(value: Any, options: dict[str, Any], names: tuple[str, ...] = (), depth: int = 0) -> Any:
    """`value` with numba applied to it, and to the user's own helpers that it calls."""
    if isinstance(value, np.ufunc | BuiltinFunctionType):
        return SUBSTITUTES.get(value, value)
    if not (is_users(value) or value is np or value is math) or depth > DEEPEST:
        return value
    if isinstance(value, ModuleType):
        stand_in = ModuleType(value.__name__)
        for name, member in named(vars(value), names).items():
            setattr(stand_in, name, jitted(member, options, names, depth + 1))
        return stand_in
    if any(
        step.opname == "STORE_DEREF" and step.argval in value.__code__.co_freevars
        for step in dis.get_instructions(value)
    ):
        raise TypeError("numba would forget what is assigned to a nonlocal")
    names = names_in(value.__code__)
    namespace = {
        name: jitted(member, options, names, depth + 1)
        for name, member in named(value.__globals__, names).items()
    }
    cells = tuple(CellType(jitted(cell, options, names, depth + 1)) for cell in closure_of(value))
    namespace["__name__"] = value.__module__
    clone = FunctionType(value.__code__, namespace, value.__name__, value.__defaults__, cells)
    clone.__kwdefaults__ = value.__kwdefaults__
    return numba.njit(clone, **options)
