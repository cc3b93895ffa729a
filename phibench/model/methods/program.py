"""A function of numbers as a list of operations, which applies to whole arrays."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from phibench.model.arrays import Floats

_BOOLEAN = np.dtype(bool)


class Operation(NamedTuple):
    """A ufunc, `np.where` or any function of one array; or a constant, which has no operands."""

    function: Any
    operands: tuple[int, ...] = ()  # positions among the inputs and the earlier operations


@dataclass(frozen=True)
class Program:
    """Two equal programs give the same values, so whatever follows from one may be kept."""

    inputs: int
    operations: tuple[Operation, ...]
    result: int
    source: Callable[..., Any] = field(compare=False)  # the Python function that it stands for

    def __call__(self, *inputs: Any) -> Floats:
        values: list[Any] = [np.asarray(given, dtype=float) for given in inputs]
        with np.errstate(all="ignore"):
            for function, operands in self.operations:
                value = function(*[values[at] for at in operands]) if operands else function
                # Booleans would add up to a Boolean.
                values.append(value * 1.0 if getattr(value, "dtype", None) == _BOOLEAN else value)
        result = np.empty(values[0].shape)
        result[...] = values[self.result]
        return result[()]

    def inside(self, function: Any) -> "Program | None":
        """What `function` is applied to, if that is the last thing that this does."""
        is_last = self.result == self.inputs + len(self.operations) - 1 >= self.inputs
        if not is_last or self.operations[-1].function is not function:
            return None
        return replace(
            self, operations=self.operations[:-1], result=self.operations[-1].operands[0]
        )

    def reads(self, position: int) -> bool:
        return position == self.result or any(position in op.operands for op in self.operations)
