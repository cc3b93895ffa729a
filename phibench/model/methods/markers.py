"""How a built-in function asks to be run natively, without importing numba.

Either way it remains a plain function, which gives the same result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _Marked:
    function: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


class Elementwise(_Marked):
    """Each entry of its result follows from that entry of the iterate's fields. It is traced."""


class Compiled(_Marked):
    """It has no closure, and calls only NumPy and other such functions. numba compiles it."""
