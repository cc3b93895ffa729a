"""What a user's function reads and refers to."""

import dis
import sys
from collections.abc import Callable, Hashable
from functools import lru_cache
from numbers import Number
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from phibench.model.methods.algorithm import Iterate

# numba has its own versions of what it supports from these.
_LIBRARIES = {"numpy", "scipy", "numba", *sys.stdlib_module_names} - {"__main__", "test"}
_UNCHANGING = (
    *(Number, np.generic, str, bytes, type(None), type),
    *(np.ufunc, type(np.sum), BuiltinFunctionType, FunctionType, ModuleType),
)
MOST_HELPERS = 100  # more mean a call into some library, which numba could not compile anyway


def fields_read(function: Callable[..., Any]) -> frozenset[str]:
    """The fields of the iterate that `function` may read: all, unless that is plain to see."""
    everything = frozenset(Iterate._fields)
    if not isinstance(function, FunctionType) or not function.__code__.co_argcount:
        return everything
    name, code = function.__code__.co_varnames[0], list(dis.get_instructions(function.__code__))
    fields = set()
    for instruction, following in zip(code, [*code[1:], code[-1]], strict=True):
        if instruction.opcode not in (*dis.haslocal, *dis.hasfree):
            continue
        # From Python 3.13 one instruction may load two variables.
        names = instruction.argval if type(instruction.argval) is tuple else (instruction.argval,)
        if name in names:
            if name in names[:-1] or following.argval not in everything:
                return everything
            if not following.opname.startswith("LOAD_ATTR"):
                return everything
            fields.add(following.argval)
    return frozenset(fields)


def fingerprint(subject: Any) -> Hashable:
    """Equal for two functions that compile to the same code. numba freezes all that they read."""
    seen: dict[tuple[int, tuple[str, ...]], int] = {}

    def of(value: Any, names: tuple[str, ...]) -> Hashable:
        value = getattr(value, "py_func", value)  # a function that the user has compiled
        if isinstance(value, np.ndarray):
            return value.shape, value.dtype, value.tobytes()
        if isinstance(value, tuple):
            return type(value), *(of(item, names) for item in value)
        if not is_users(value) or len(seen) > MOST_HELPERS:
            is_known = isinstance(value, _UNCHANGING) and not is_users(value)
            return (type(value), value) if is_known else object()  # which equals nothing
        names = names if isinstance(value, ModuleType) else names_in(value.__code__)
        if (id(value), names) in seen:
            return seen[id(value), names]
        seen[id(value), names] = len(seen)
        if isinstance(value, ModuleType):
            return of(tuple(named(vars(value), names).values()), names)
        defaults = value.__defaults__, tuple((value.__kwdefaults__ or {}).items())
        parts = (*globals_of(value).values(), *closure_of(value), defaults)
        return value.__code__, of(parts, names)

    return of(subject, ())


def is_users(value: Any) -> bool:
    """Whether `value` is a Python function or a module from outside the libraries."""
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] not in _LIBRARIES
    if isinstance(value, FunctionType):
        return (value.__module__ or "").partition(".")[0] not in _LIBRARIES
    return False


def names_in(code: CodeType) -> tuple[str, ...]:
    inner = (
        name for part in code.co_consts if isinstance(part, CodeType) for name in names_in(part)
    )
    return (*code.co_names, *inner)


def globals_of(function: FunctionType) -> dict[str, Any]:
    """Those that it loads. The `exp` of `np.exp` is none, even if its module has such a name."""
    return named(function.__globals__, _global_names(function.__code__))


@lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> tuple[str, ...]:
    own = (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    inner = (_global_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return sum(inner, tuple(own))


def named(namespace: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: namespace[name] for name in names if name in namespace}


def closure_of(function: FunctionType) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]
