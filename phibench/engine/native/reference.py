"""Named tuples that compiled code takes by address, and records that it changes in place.

numba would pass each word of each array in a tuple as an argument of its own.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from phibench.engine.native.cache import entry

T = TypeVar("T")


class Reference(types.Type):
    """The address of a named tuple, with that tuple's attributes."""

    def __init__(self, target: Any) -> None:
        self.target = target
        layout = hashlib.sha256(str(target).encode()).hexdigest()[:12]
        super().__init__(name=f"{target.instance_class.__name__}_{layout}")

    @property
    def key(self) -> Any:
        return self.target


register_model(Reference)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Any, name: str) -> Any:
        return dict(zip(reference.target.fields, reference.target, strict=True)).get(name)


def _typed(context: Any, builder: Any, target: Any, address: Any) -> Any:
    return builder.bitcast(address, context.get_value_type(target).as_pointer())


@lower_getattr_generic(Reference)
def _field(context: Any, builder: Any, reference: Any, address: Any, name: str) -> Any:
    target, index = reference.target, reference.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, _typed(context, builder, target, address), 0, index)
    return impl_ret_borrowed(context, builder, target[index], builder.load(field))


@intrinsic
def whole(typing: Any, reference: Any) -> Any:
    """The named tuple itself."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_typed(context, builder, reference.target, arguments[0]))

    return reference.target(reference), emit


@intrinsic
def _put(typing: Any, memory: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(memory)(context, builder, arguments[0]).data
        builder.store(arguments[1], _typed(context, builder, value, data))

    return types.void(memory, value), emit


def _store(memory: Any, value: Any) -> None:
    _put(memory, value)


def storer(kind: Any) -> Callable[[Any], Any]:
    """What puts a value of numba's type `kind` in memory, which is valid while the value lives."""
    context, store = cpu_target.target_context, entry(_store, (types.int64[::1], kind))
    words = context.get_abi_sizeof(context.get_value_type(kind)) // 8 + 1

    def stored(value: Any) -> Any:
        store(memory := np.empty(words, np.int64), value)
        return memory

    return stored


def new_record(fields: Callable[[], T], **values: Any) -> T:
    """A NumPy record with the attributes that the class annotates: these values, and else 0."""
    record: Any = np.zeros(1, _dtype(fields))[0]
    for name, value in values.items():
        record[name] = value
    return record


def by_key(record: Any) -> Any:
    """The same memory without attributes, which Python reads and writes ten times as fast."""
    return np.frombuffer(record.base, np.dtype((np.void, record.dtype)))[0]


@cache
def _dtype(fields: Any) -> Any:
    return np.dtype((np.record, np.dtype(list(fields.__annotations__.items()), align=True)))
