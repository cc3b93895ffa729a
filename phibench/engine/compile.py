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

from phibench.engine.introspect import fields_read, fingerprint
from phibench.engine.jit import OPTIONS
from phibench.engine.jitted import jitted
from phibench.model.algorithm import Iterate
from phibench.model.arrays import Floats
from phibench.model.phi import elementwise

VECTOR = types.float64[::1]
_USER: dict[str, Any] = {"error_model": "numpy", "no_cpython_wrapper": True, "_nrt": True}
_HELPER = {**_USER, "boundscheck": True, "no_cfunc_wrapper": True, "forceinline": True}
_UPDATE_SHAPE = "the update must return log-probabilities with the shape of the policy, (S, A)"
_SCHEDULE_SHAPE = "the schedule must return one number, or one per state"


class Compiled(NamedTuple):
    pointer: Any  # for the loop
    in_python: Callable[..., None]  # does the same, and its exceptions show the user's line
    native: bool  # False if the loop calls `in_python`
    scalar: bool = False  # whether the function is known to return a single number


@cache
def iterate_type() -> Any:
    table, column = (types.Array(types.float64, ndim, "C", readonly=True) for ndim in (2, 1))
    fields = [types.int64, table, table, table, column, column, types.float64, VECTOR]
    return types.NamedTuple([*fields, types.Array(types.boolean, 2, "C", readonly=True)], Iterate)


@cache
def signatures() -> dict[str, Any]:
    return {
        "phi": types.void(VECTOR, VECTOR),
        "update": types.void(iterate_type(), VECTOR, VECTOR),
        "schedule": types.void(iterate_type(), VECTOR),
    }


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
    step_size = _as_column if per_state else _as_number
    shaped = _memory_shaper(function, memory.shape)

    def in_python(iterate: Iterate, eta: Floats, out: Floats) -> None:
        with np.errstate(all="ignore"):
            result = np.asarray(function(shaped(iterate), step_size(eta)), dtype=float)
        if result.shape != iterate.policy.shape:
            raise ValueError(f"{_UPDATE_SHAPE}, not {result.shape}")
        out[:] = result.ravel()

    def native(f: Any) -> Any:
        reshape, shape_eta = jitted(shaped, _HELPER), jitted(step_size, _HELPER)

        def update(iterate: Iterate, eta: Floats, out: Floats) -> None:
            result = f(reshape(iterate), shape_eta(eta))
            if result.shape != iterate.policy.shape:
                raise ValueError(_UPDATE_SHAPE)
            states, actions = result.shape
            for s in range(states):
                for a in range(actions):
                    out[np.uint64(s * actions + a)] = result[s, a]

        return update

    return _compile("update", function, native, in_python, (step_size, shaped))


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


@cache
def unused(role: str) -> Compiled:
    """A stand-in for a function that this run's loop never calls."""
    function = _two_arguments if len(signatures()[role].args) == 2 else _three_arguments
    return Compiled(_pointer(numba.njit(function, cache=True, **OPTIONS), role), function, True)


def _two_arguments(a: Any, b: Any) -> None:
    pass


def _three_arguments(a: Any, b: Any, c: Any) -> None:
    pass


_native: dict[Hashable, tuple[Any, bool] | None] = {}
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
        _native[key] = _try_native(role, function, native)
    if found := _native[key]:
        return Compiled(found[0], in_python, True, scalar=found[1])
    slot = hash((role, getattr(function, "__code__", type(function)), threading.get_ident()))
    _slots[slot] = in_python
    return Compiled(_callback(role, slot), in_python, False)


def _try_native(
    role: str, function: Callable[..., Any], native: Callable[[Any], Any]
) -> tuple[Any, bool] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            inner = jitted(function, _HELPER)
            pointer = _pointer(numba.njit(native(inner), **_USER), role)
    except Exception:  # numba's refusals come in many classes
        return None
    returned = [signature.return_type for signature in getattr(inner, "nopython_signatures", ())]
    return pointer, not any(isinstance(kind, types.Array) for kind in returned)


def _call_back(slot: int, *arguments: Any) -> None:
    _slots[slot](*arguments)


@cache
def _callback(role: str, slot: int) -> Any:
    def with_two(a: Any, b: Any) -> None:
        with numba.objmode():
            _call_back(slot, a, b)

    def with_three(a: Any, b: Any, c: Any) -> None:
        with numba.objmode():
            _call_back(slot, a, b, c)

    function = with_two if len(signatures()[role].args) == 2 else with_three
    return _pointer(numba.njit(function), role)


def _pointer(dispatcher: Any, role: str) -> Any:
    dispatcher.compile(signatures()[role])
    return dispatcher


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
    return lambda it: Iterate(*it[:7], it.memory.reshape(shape), *it[8:])
