"""Eight floats at a time, as one LLVM vector.

LLVM's own vectoriser handles a row of 50 numbers mostly in its scalar remainder loop. Rows padded
to whole vectors and walked with these operations take a third of the time, on any processor.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from phibench.model.arrays import Floats

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)


def whole_vectors(length: int) -> int:
    return -(-length // LANES) * LANES


def padded(*shape: int) -> Floats:
    """Zeros with every axis rounded up to whole vectors; a large one starts on a cache line."""
    rounded = [whole_vectors(length) for length in shape]
    size = math.prod(rounded)
    if size <= 64 * LANES:
        return np.zeros(rounded)
    block = np.zeros(size + LANES)
    start = -block.ctypes.data % 64 // 8
    return block[start : start + size].reshape(rounded)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = Lanes()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """The eight numbers from flat position `start` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """`number` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES([0] * LANES))

    return _lanes(types.float64), emit


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f64")
        return builder.call(fused, arguments)

    return _lanes(_lanes, _lanes, _lanes), emit


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _lanewise(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def operation(typing: Any, a: Any, b: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, builder, __, values: combine(builder, *values)

    return intrinsic(operation)


def _across(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        merged = arguments[0]
        for half in (4, 2, 1):
            partners = _INDICES([lane ^ half for lane in range(LANES)])
            merged = combine(builder, merged, builder.shuffle_vector(merged, merged, partners))
        return builder.extract_element(merged, ir.IntType(32)(0))

    def operation(typing: Any, vector: Any) -> Any:
        return types.float64(_lanes), emit

    return intrinsic(operation)


add = _lanewise(ir.IRBuilder.fadd)
multiply = _lanewise(ir.IRBuilder.fmul)
larger = _lanewise(_larger)  # the second, where either is NaN
total = _across(ir.IRBuilder.fadd)
largest = _across(_larger)
