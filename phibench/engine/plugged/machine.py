"""Runs a Program natively, one operation at a time over a block of numbers.

It is compiled once, so a new ϕ or a new value of a parameter compiles nothing. What it has no
operation for is done by the Python function itself, on the whole block.
"""

import math
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from phibench.engine.native import elementary
from phibench.engine.native.callback import Callback, bind_python, call
from phibench.engine.native.jit import kernel, routine
from phibench.model.arrays import Floats, Ints
from phibench.model.methods.program import Program

BLOCK = 512


class Code(IntEnum):
    """Named as NumPy and SciPy name them."""

    python = 0
    add = 1
    subtract = 2
    multiply = 3
    divide = 4
    power = 5
    minimum = 6
    maximum = 7
    less = 8
    less_equal = 9
    greater = 10
    greater_equal = 11
    where = 12
    negative = 13
    absolute = 14
    sign = 15
    sqrt = 16
    exp = 17
    expm1 = 18
    log = 19
    log1p = 20
    tan = 21
    tanh = 22
    arctan = 23
    arcsinh = 24
    erf = 25
    expit = 26


class Machine(NamedTuple):
    instructions: Ints  # each: a code, the register to fill, and three operands
    registers: Floats  # the inputs come first
    result: Floats  # one of them
    request: Ints  # for Python: the register to fill, and the size of the block
    python: Callback


def load(program: Program, size: int) -> tuple[Machine, Any]:
    """For `size` numbers in all. The machine is valid while the second result lives."""
    registers = np.zeros((program.inputs + len(program.operations), min(size, BLOCK)))
    instructions, request = [], np.zeros(2, np.int64)
    for register, (function, operands) in enumerate(program.operations, program.inputs):
        if operands:
            instructions.append([_code_of(function), register, *(3 * operands)[:3]])
        else:
            registers[register] = function

    def in_python() -> None:
        register, count = request.tolist()
        function, operands = program.operations[register - program.inputs]
        registers[register, :count] = function(*(registers[at, :count] for at in operands))

    python, table = bind_python(in_python), np.array(instructions, np.int64).reshape(-1, 5)
    return Machine(table, registers, registers[program.result], request, python.callback), python


def _code_of(function: Any) -> Code:
    is_numpy = isinstance(function, np.ufunc) or function is np.where
    return Code.__members__.get(function.__name__, Code.python) if is_numpy else Code.python


@routine
def execute(machine: Machine, count: int) -> None:
    """On the first `count` entries of the inputs."""
    instructions, registers = machine.instructions, machine.registers
    for at in range(len(instructions)):
        code, register, first, second, third = instructions[at]
        out, x, y = registers[register][:count], registers[first], registers[second]
        if code == Code.python:
            machine.request[0], machine.request[1] = register, count
            call(machine.python, ())
        elif code == Code.where:
            z = registers[third]
            for i in range(len(out)):
                out[i] = y[i] if x[i] else z[i]
        elif code < Code.where:
            _binary(code, x, y, out)
        else:
            _unary(code, x, out)


@kernel
def _binary(code: int, x: Floats, y: Floats, out: Floats) -> None:
    if code == Code.add:
        _zip(np.add, x, y, out)
    elif code == Code.subtract:
        _zip(np.subtract, x, y, out)
    elif code == Code.multiply:
        _zip(np.multiply, x, y, out)
    elif code == Code.divide:
        _zip(np.divide, x, y, out)
    elif code == Code.power:
        _zip(np.power, x, y, out)
    elif code == Code.minimum:
        _zip(np.minimum, x, y, out)
    elif code == Code.maximum:
        _zip(np.maximum, x, y, out)
    elif code in (Code.less, Code.greater):
        _zip(np.less, x if code == Code.less else y, y if code == Code.less else x, out)
    else:
        is_less = code == Code.less_equal
        _zip(np.less_equal, x if is_less else y, y if is_less else x, out)


@kernel
def _unary(code: int, x: Floats, out: Floats) -> None:
    if code == Code.negative:
        _map(np.negative, x, out)
    elif code == Code.absolute:
        _map(np.absolute, x, out)
    elif code == Code.sign:
        _map(np.sign, x, out)
    elif code == Code.sqrt:
        _map(np.sqrt, x, out)
    elif code == Code.exp:
        _map(elementary.exp, x, out)
    elif code == Code.expm1:
        _map(elementary.expm1, x, out)
    elif code == Code.log:
        _map(elementary.log, x, out)
    elif code == Code.log1p:
        _map(elementary.log1p, x, out)
    elif code == Code.tan:
        _map(elementary.tan, x, out)
    elif code == Code.tanh:
        _map(elementary.tanh, x, out)
    elif code == Code.arctan:
        _map(elementary.arctan, x, out)
    elif code == Code.arcsinh:
        _map(elementary.arcsinh, x, out)
    elif code == Code.erf:
        _map(math.erf, x, out)
    else:
        _map(elementary.expit, x, out)


@kernel
def _map(function: Any, x: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = function(x[i])


@kernel
def _zip(function: Any, x: Floats, y: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = function(x[i], y[i])
