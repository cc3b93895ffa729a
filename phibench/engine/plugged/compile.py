"""Users' functions, wrapped so that the one cached loop can call them through a pointer.

What numba can compile is compiled. Anything else is called back in Python, from the same loop.
"""

import threading
import warnings
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.extending import overload

from phibench.engine.native.jit import WITHOUT_WRAPPERS
from phibench.engine.native.pointer import VECTOR, address_of, iterate_type
from phibench.engine.plugged.introspect import fields_read, fingerprint
from phibench.engine.plugged.jitted import jitted
from phibench.model.arrays import Floats
from phibench.model.methods.algorithm import Iterate
from phibench.model.methods.phi import elementwise

_USER: dict[str, Any] = {"error_model": "numpy", "_nrt": True, **WITHOUT_WRAPPERS}
_HELPER = {**_USER, "boundscheck": True, "forceinline": True}
_SCHEDULE_SHAPE = "the schedule must return one number, or one per state"


class Compiled(NamedTuple):
    address: int  # for the loop
    in_python: Callable[..., None]  # does the same, and its exceptions show the user's line
    native: bool  # False if the loop calls `in_python`
    scalar: bool = False  # whether the function is known to return a single number


def _argument_types(role: str) -> tuple[Any, ...]:
    before_out = {"phi": [VECTOR], "schedule": [iterate_type()]}
    return *before_out.get(role, [iterate_type(), VECTOR]), VECTOR


def compile_phi(function: Callable[[Any], Any]) -> Compiled:
    """(t, out): out = function(t), entry by entry."""

    def in_python(t: Floats, out: Floats) -> None:
        out[:] = elementwise(function, t)

    def native(f: Any) -> Any:
        def phi(t: Floats, out: Floats) -> None:
            for i in range(len(t)):
                out[i] = f(t[i])

        return phi

    return _compile("phi", function, native, in_python)


def compile_update(function: Callable[..., Any], per_state: bool, memory: Floats) -> Compiled:
    """(iterate, eta, out): out = function(iterate, eta), flattened."""
    return _compile_table("update", function, _as_column if per_state else _as_number, memory)


def compile_estimate(
    function: Callable[..., Any], shape: tuple[int, ...], memory: Floats
) -> Compiled:
    """(iterate, noise, out): out = function(iterate, noise in this shape), flattened."""
    return _compile_table("estimate", function, lambda noise: noise.reshape(shape), memory)


def _compile_table(
    role: str, function: Callable[..., Any], prepare: Callable[[Floats], Any], memory: Floats
) -> Compiled:
    shaped = _memory_shaper(function, memory.shape)
    complaint = f"the {role} must return an array with the shape of the policy, (S, A)"

    def in_python(iterate: Iterate, second: Floats, out: Floats) -> None:
        with np.errstate(all="ignore"):
            result = np.asarray(function(shaped(iterate), prepare(second)), dtype=float)
        if result.shape != iterate.policy.shape:
            raise ValueError(f"{complaint}, not {result.shape}")
        out[:] = result.ravel()

    def native(f: Any) -> Any:
        first_of, second_of = jitted(shaped, _HELPER), jitted(prepare, _HELPER)

        def table(iterate: Iterate, second: Floats, out: Floats) -> None:
            result = f(first_of(iterate), second_of(second))
            if result.shape != iterate.policy.shape:
                raise ValueError(complaint)
            states, actions = result.shape
            for s in range(states):
                for a in range(actions):
                    out[np.uint64(s * actions + a)] = result[s, a]

        return table

    return _compile(role, function, native, in_python, (prepare, shaped))


def compile_schedule(function: Callable[..., Any], memory: Floats) -> Compiled:
    """(iterate, out): out = function(iterate), one entry per state."""
    shaped = _memory_shaper(function, memory.shape)

    def in_python(iterate: Iterate, out: Floats) -> None:
        with np.errstate(all="ignore"):
            result = np.asarray(function(shaped(iterate)), dtype=float)
        if result.size not in (1, len(out)):
            raise ValueError(f"{_SCHEDULE_SHAPE}, not shape {result.shape}")
        out[:] = result.ravel()

    def native(f: Any) -> Any:
        reshape = jitted(shaped, _HELPER)

        def schedule(iterate: Iterate, out: Floats) -> None:
            _spread(f(reshape(iterate)), out)

        return schedule

    return _compile("schedule", function, native, in_python, shaped)


class _Code(NamedTuple):
    address: int
    scalar: bool
    owner: Any  # the code lives as long as this does


_native: dict[Hashable, _Code | None] = {}
_slots: dict[int, Callable[..., None]] = {}  # so that one compiled callback serves many runs


def _compile(
    role: str,
    function: Callable[..., Any],
    native: Callable[[Any], Any],
    in_python: Callable[..., None],
    variant: Any = None,
) -> Compiled:
    key = role, fingerprint(function), fingerprint(variant)
    if key not in _native:
        _native.setdefault(key, _try_native(role, function, native))
    if code := _native[key]:
        return Compiled(code.address, in_python, True, code.scalar)
    slot = hash((role, getattr(function, "__code__", type(function)), threading.get_ident()))
    _slots[slot] = in_python
    return Compiled(_callback(role, slot).address, in_python, False)


def _try_native(
    role: str, function: Callable[..., Any], native: Callable[[Any], Any]
) -> _Code | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            inner = jitted(function, _HELPER)
            outer = numba.njit(native(inner), **_USER)
            address = address_of(outer, _argument_types(role))
    except Exception:  # numba's refusals come in many classes
        return None
    returned = [signature.return_type for signature in getattr(inner, "nopython_signatures", ())]
    return _Code(address, not any(isinstance(kind, types.Array) for kind in returned), outer)


def _call_back(slot: int, arguments: tuple[Any, ...]) -> None:
    _slots[slot](*arguments)


@cache
def _callback(role: str, slot: int) -> _Code:
    def with_two(a: Any, b: Any) -> None:
        with numba.objmode():
            _call_back(slot, (a, b))

    def with_three(a: Any, b: Any, c: Any) -> None:
        with numba.objmode():
            _call_back(slot, (a, b, c))

    argument_types = _argument_types(role)
    outer = numba.njit(with_two if len(argument_types) == 2 else with_three, **_USER)
    return _Code(address_of(outer, argument_types), False, outer)


def _spread(multiplier: Any, out: Floats) -> None:
    raise NotImplementedError


@overload(_spread)
def _spread_compiled(multiplier: Any, out: Any) -> Any:
    def number(multiplier: Any, out: Any) -> None:
        for s in range(len(out)):
            out[s] = multiplier

    def array(multiplier: Any, out: Any) -> None:
        if multiplier.size != len(out):
            raise ValueError(_SCHEDULE_SHAPE)
        for s, value in enumerate(multiplier.flat):
            out[s] = value

    return array if isinstance(multiplier, types.Array) and multiplier.ndim else number


def _as_number(eta: Floats) -> float:
    return eta[0]


def _as_column(eta: Floats) -> Floats:
    return eta[:, None]


def _memory_shaper(function: Callable[..., Any], shape: tuple[int, ...]) -> Callable[..., Any]:
    """The loop's iterate has flat memory, so that its type is the same for every algorithm."""
    if "memory" not in fields_read(function):
        return lambda it: it
    return lambda it: Iterate(*it[:7], it.memory.reshape(shape), *it[8:])  # type: ignore[call-arg]
