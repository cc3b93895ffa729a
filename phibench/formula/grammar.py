"""What a formula may contain."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np

from phibench.model.errors import InputError, require, unknown

LONGEST, DEEPEST = 2000, 60
CONSTANTS = {"pi": np.pi, "e": np.e}
_UNARY = "exp expm1 log log1p log2 log10 sqrt cbrt abs sign sin cos tan sinh cosh tanh"
_INVERSE = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in _UNARY.split()},
    **{prefix + name: getattr(np, f"arc{name}") for name in _INVERSE for prefix in ("arc", "a")},
    **{"ln": np.log, "min": np.minimum, "max": np.maximum, "logaddexp": np.logaddexp},
    **{"minimum": np.minimum, "maximum": np.maximum},
}
_OPERATORS = ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.UAdd, ast.USub
_COMPARISONS = ast.Lt, ast.LtE, ast.Gt, ast.GtE


def parse(text: str) -> ast.expr:
    """The tree of `text`, if it holds only numbers, names, arithmetic and the listed functions."""
    require(len(text) <= LONGEST, f"a formula may have {LONGEST} characters, not {len(text):,}.")
    try:
        tree = ast.parse(" ".join(text.split()).replace("−", "-"), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"{text!r} is not a formula. Write one like 1 + tanh(2*t).") from None
    _validate(tree, 0)
    return tree


def parameters_of(tree: ast.expr) -> set[str]:
    """The names that need a value, and the constants, which may be given another."""
    called = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if id(name) not in called} - {"t"}


def _validate(node: ast.expr, depth: int) -> None:
    require(depth <= DEEPEST, f"a formula may nest {DEEPEST} deep. Write a plugin instead.")
    children: list[ast.expr]
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            require(abs(value) < 1e308, "a number in the formula is too large.")
            children = []
        case ast.Name(id=name) if not name.startswith("_"):
            require(name not in FUNCTIONS, f"{name} is a function. Write {name}(t).")
            children = []
        case ast.BinOp(op=ast.BitXor()):
            raise InputError("write a power as **, not ^.")
        case ast.BinOp() if isinstance(node.op, _OPERATORS):
            children = [node.left, node.right]
        case ast.UnaryOp() if isinstance(node.op, _OPERATORS):
            children = [node.operand]
        case ast.IfExp(test=ast.Compare(ops=[op]) as test) if isinstance(op, _COMPARISONS):
            children = [test.left, *test.comparators, node.body, node.orelse]
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            if name not in FUNCTIONS:
                raise unknown("function", name, FUNCTIONS)
            arity = FUNCTIONS[name].nin  # type: ignore[attr-defined]
            require(len(node.args) == arity, f"{name} takes {arity} argument(s).")
            children = node.args
        case _:
            raise InputError(
                f"{ast.unparse(node)[:60]!r} is not allowed in a formula. Use numbers, names, "
                "+ - * / **, `a if t < b else c` and functions such as exp(t), with no prefix."
            )
    for child in children:
        _validate(child, depth + 1)
