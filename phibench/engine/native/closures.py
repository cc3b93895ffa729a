"""Compiling a user's numba function once, though its factory makes a new one for every run.

numba would freeze the floats in its closure. Here they are read from the iterate instead.
"""

from collections.abc import Hashable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import ir, ir_utils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing
from numba.extending import is_jitted


def parameters_of(function: FunctionType) -> dict[int, float]:
    """By their place in the closure. An inner function would need them as constants."""
    if any(isinstance(constant, CodeType) for constant in function.__code__.co_consts):
        return {}
    values = (cell.cell_contents for cell in function.__closure__ or ())
    return {at: value for at, value in enumerate(values) if isinstance(value, float)}


def with_parameters(dispatcher: Any) -> Any:
    """The same function, reading `parameters_of` it from its first argument's `parameters`."""
    if not parameters_of(dispatcher.py_func):
        return dispatcher
    options = dispatcher.targetoptions | {"locals": dispatcher.locals, "pipeline_class": _Compiler}
    return numba.jit(dispatcher.py_func, **options)


def identity_of(dispatcher: Any) -> Hashable:
    """Equal for two functions that `with_parameters` compiles to the same code."""
    visited: set[int] = set()

    def of_function(dispatcher: Any, lifted: Any = ()) -> Hashable:
        function, names = dispatcher.py_func, _names(dispatcher.py_func.__code__)
        cells = [
            c.cell_contents for at, c in enumerate(function.__closure__ or ()) if at not in lifted
        ]
        frozen = (*cells, *map(function.__globals__.get, names), function.__defaults__)
        return function.__code__, repr(dispatcher.targetoptions), tuple(lifted), of(frozen, names)

    def of(value: Any, names: tuple[str, ...]) -> Hashable:
        if isinstance(value, np.ndarray):
            return value.shape, value.dtype, value.tobytes()
        if isinstance(value, tuple):
            return type(value), *(of(item, names) for item in value)
        if (is_jitted(value) or isinstance(value, ModuleType)) and id(value) not in visited:
            visited.add(id(value))
            if is_jitted(value):
                return of_function(value)
            return value.__name__, of(tuple(map(vars(value).get, names)), names)
        return (type(value), value) if isinstance(value, Hashable) else object()

    return of_function(dispatcher, parameters_of(dispatcher.py_func))


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return sum(inner, code.co_names)


@register_pass(mutates_CFG=False, analysis_only=False)
class _ReadParameters(FunctionPass):
    _name = "phibench_read_parameters"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code, places = state.func_ir, list(parameters_of(state.func_id.func))
        first = code.blocks[min(code.blocks)]
        iterate = next(first.find_insts(ir.Assign))
        values, loc = first.scope.redefine("$parameters", iterate.loc), iterate.loc
        read = ir.Assign(ir.Expr.getattr(iterate.target, "parameters", loc), values, loc)
        first.insert_after(read, iterate)
        for block in code.blocks.values():
            for step in block.find_insts(ir.Assign):
                if isinstance(step.value, ir.FreeVar) and step.value.index in places:
                    place = places.index(step.value.index)
                    step.value = ir.Expr.static_getitem(values, place, None, step.loc)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_ReadParameters, IRProcessing)
        pipeline.finalize()
        return [pipeline]
