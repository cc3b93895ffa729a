"""What a user's function reads and refers to."""

import dis
import sys
from collections.abc import Callable, Hashable
from numbers import Number
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from phibench.model.algorithm import Iterate

# numba has its own versions of what it supports from these.
_LIBRARIES = {"numpy", "scipy", "numba", *sys.stdlib_module_names} - {"__main__", "test"}
_UNCHANGING = (
    *(Number, np.generic, str, bytes, type(None), type),
    *(np.ufunc, type(np.sum), BuiltinFunctionType, FunctionType, ModuleType),
)
DEEPEST = 12  # calls; it also ends recursion, which numba could not compile anyway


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


def fingerprint(value: Any, names: tuple[str, ...] = (), depth: int = 0) -> Hashable:
    """Equal for two functions that compile to the same code. numba freezes all that they read."""
    if depth > DEEPEST:
        return None
    value = getattr(value, "py_func", value)  # a function that the user has compiled
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *(fingerprint(item, names, depth + 1) for item in value)
    if not is_users(value):
        # Any other object may have changed inside, so it equals nothing.
        return (type(value), value) if isinstance(value, _UNCHANGING) else object()
    if isinstance(value, ModuleType):
        members = named(vars(value), names).values()
        return tuple(fingerprint(member, names, depth + 1) for member in members)
    names = names_in(value.__code__)
    defaults = value.__defaults__, tuple((value.__kwdefaults__ or {}).items())
    parts = (*named(value.__globals__, names).values(), *closure_of(value), defaults)
    return value.__code__, *(fingerprint(part, names, depth + 1) for part in parts)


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


def named(namespace: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: namespace[name] for name in names if name in namespace}


def closure_of(function: FunctionType) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]
