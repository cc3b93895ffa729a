"""Sums and products of floats, each with what rounding took from it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_PAIR = types.UniTuple(types.float64, 2)


@intrinsic
def exact_sum(typing: Any, a: Any, b: Any) -> Any:
    """a + b, rounded, and the rest (Knuth)."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b = arguments
        summed = builder.fadd(a, b)
        from_b = builder.fsub(summed, a)
        lost = builder.fsub(a, builder.fsub(summed, from_b)), builder.fsub(b, from_b)
        return context.make_tuple(builder, _PAIR, [summed, builder.fadd(*lost)])

    return _PAIR(types.float64, types.float64), emit


@intrinsic
def exact_product(typing: Any, a: Any, b: Any) -> Any:
    """a·b, rounded, and the rest."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, "llvm.fma.f64")
        product = builder.call(fused, [*arguments, ir.DoubleType()(0.0)])
        rest = builder.call(fused, [*arguments, builder.fneg(product)])
        return context.make_tuple(builder, _PAIR, [product, rest])

    return _PAIR(types.float64, types.float64), emit
