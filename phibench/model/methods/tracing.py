"""From a pure function to a Program, by calling it with symbols.

Python itself computes whatever does not depend on the inputs, so integers, attributes, helpers
and parameters all mean what they always do. Each side of a branch is followed in a call of its own.
"""

import math
from collections.abc import Callable
from types import BuiltinFunctionType, CellType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from phibench.model.methods.program import Operation, Program

MOST_OPERATIONS, MOST_CALLS = 1000, 64
_AS_NUMBERS = {np.bitwise_and: np.minimum, np.bitwise_or: np.maximum, np.invert: np.logical_not}


class UntraceableError(Exception):
    """The function does something with an input that no Program can."""


def trace(function: Callable[..., Any], inputs: int = 1) -> Program:
    """Raises whatever `function` does when it is given symbols."""
    try:
        return _Recorder(inputs).program(function, function)
    except TypeError:  # `math` and `float` take only real floats
        return _Recorder(inputs).program(_with_numpy_for_math(function), function)


class Symbol(NDArrayOperatorsMixin):
    def __init__(self, recorder: "_Recorder", position: int) -> None:
        self.recorder, self.position = recorder, position

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        ufunc = _AS_NUMBERS.get(ufunc, ufunc)
        takes_floats = any(kind.startswith("d" * ufunc.nin + "->") for kind in ufunc.types)
        if method != "__call__" or options.keys() - {"out"} or ufunc.nout > 1 or not takes_floats:
            raise UntraceableError(ufunc)
        if ufunc is np.power and isinstance(operands[1], int | float) and operands[1] in (2, 3, 4):
            return math.prod([self] * (int(operands[1]) - 1), start=self)
        return self.recorder.apply(ufunc, *operands)

    def __array_function__(self, function: Any, _: Any, operands: Any, options: Any) -> Any:
        if function not in (np.where, np.clip) or len(operands) != 3 or options:
            raise UntraceableError(function)
        if function is np.clip:
            return np.minimum(np.maximum(operands[0], operands[1]), operands[2])
        return self.recorder.apply(np.where, *operands)

    def __getitem__(self, axes: Any) -> "Symbol":
        """`[:, None]` changes no entry."""
        if axes != (slice(None), None):
            raise UntraceableError(axes)
        return self

    def __bool__(self) -> bool:
        return self.recorder.decide(self)


class _UndecidedError(BaseException):
    """Ends a call at a new branch. No `except Exception` in the function may stop it."""

    def __init__(self, condition: Symbol) -> None:
        self.condition = condition


class _Recorder:
    def __init__(self, inputs: int) -> None:
        self._inputs = [Symbol(self, position) for position in range(inputs)]
        self._positions: dict[Operation, int] = {}
        self._decisions: dict[int, bool] = {}
        self._calls = 0

    def program(self, function: Callable[..., Any], source: Callable[..., Any]) -> Program:
        with np.errstate(all="ignore"):
            result = self._position(self._follow(function, {}))
        return Program(len(self._inputs), tuple(self._positions), result, source)

    def apply(self, function: Any, *operands: Any) -> Symbol:
        return Symbol(self, self._add(Operation(function, tuple(map(self._position, operands)))))

    def decide(self, condition: Symbol) -> bool:
        if condition.position not in self._decisions:
            raise _UndecidedError(condition)
        return self._decisions[condition.position]

    def _follow(self, function: Callable[..., Any], decisions: dict[int, bool]) -> Any:
        self._decisions, self._calls = decisions, self._calls + 1
        if self._calls > MOST_CALLS:
            raise UntraceableError("too many branches")
        try:
            return function(*self._inputs)
        except _UndecidedError as branch:
            condition = branch.condition
        sides = [self._follow(function, decisions | {condition.position: b}) for b in (True, False)]
        return self.apply(np.where, condition, *sides)

    def _position(self, operand: Any) -> int:
        if isinstance(operand, Symbol):
            return operand.position
        if np.ndim(operand) or np.iscomplexobj(operand):
            raise UntraceableError(operand)
        return self._add(Operation(float(operand)))

    def _add(self, operation: Operation) -> int:
        if len(self._positions) > MOST_OPERATIONS:
            raise UntraceableError("too many operations")
        return self._positions.setdefault(operation, len(self._inputs) + len(self._positions))


def _with_numpy_for_math(function: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of `function` and of its module's helpers, whose `math` and `float` take symbols."""
    original = getattr(function, "__globals__", {})
    namespace: dict[str, Any] = {"float": lambda x: x if isinstance(x, Symbol) else float(x)}

    def stand_in(value: Any) -> Any:
        if value is math:
            return SimpleNamespace(**{name: stand_in(v) for name, v in vars(math).items()})
        if isinstance(value, BuiltinFunctionType) and value.__self__ is math:
            return _taking_symbols(value)
        if not isinstance(value, FunctionType) or value.__globals__ is not original:
            return value
        cells = tuple(CellType(stand_in(cell.cell_contents)) for cell in value.__closure__ or ())
        copy = FunctionType(value.__code__, namespace, value.__name__, value.__defaults__, cells)
        copy.__kwdefaults__ = value.__kwdefaults__
        return copy

    namespace |= {name: stand_in(value) for name, value in original.items()}
    return stand_in(function)


def _taking_symbols(function: Callable[..., Any]) -> Callable[..., Any]:
    def either(*operands: Any) -> Any:
        if not any(isinstance(operand, Symbol) for operand in operands):
            return function(*operands)
        from scipy import special

        name = function.__name__
        ufunc = getattr(np, name, None) or getattr(special, name)
        if len(operands) != ufunc.nin:
            raise UntraceableError(name)
        return ufunc(*operands)

    return either
