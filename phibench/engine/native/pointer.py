"""Calling users' compiled functions by their address, so that one cached loop serves them all.

numba's own FunctionType does the same, but spends 40 µs on each argument at every call from Python.
"""

from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from phibench.model.methods.algorithm import Iterate

VECTOR = types.float64[::1]


@cache
def iterate_type() -> Any:
    table, column = (types.Array(types.float64, ndim, "C", readonly=True) for ndim in (2, 1))
    fields = [types.int64, table, table, table, column, column, types.float64, VECTOR]
    return types.NamedTuple([*fields, types.Array(types.boolean, 2, "C", readonly=True)], Iterate)


def address_of(dispatcher: Any, argument_types: tuple[Any, ...]) -> int:
    """Compile a function that returns nothing. The address is valid while `dispatcher` lives."""
    dispatcher.compile(types.void(*argument_types))
    result = dispatcher.overloads[argument_types]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


@intrinsic
def call_at(typing: Any, address: Any, arguments: Any) -> Any:
    """Call with a tuple of exactly the types that it was compiled for. Exceptions pass through."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        convention, kinds = context.call_conv, tuple(arguments)
        kind = convention.get_function_type(types.void, kinds).as_pointer()
        function, unpacked = (
            builder.inttoptr(values[0], kind),
            cgutils.unpack_tuple(builder, values[1]),
        )
        status, _ = convention.call_function(builder, function, types.void, kinds, unpacked)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)

    return types.void(types.int64, arguments), emit
