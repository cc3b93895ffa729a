"""The log of a formula, taken through exp, products and powers so that nothing overflows."""

import ast
from collections.abc import Callable

import numpy as np


def log_of(node: ast.expr, at_zero: Callable[[ast.expr], float]) -> str:
    """Source text for log|node|, right from t = 0 up to where a factor changes sign.

    ϕ is 0 or infinite there, so its domain has ended too.
    """

    def log(node: ast.expr) -> str:
        match node:
            case ast.Call(func=ast.Name(id="exp"), args=[exponent]):
                return _text(exponent)
            case ast.Call(func=ast.Name(id="sqrt" | "cbrt" as root), args=[inside]):
                return f"({log(inside)} / {2 if root == 'sqrt' else 3})"
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                sign = "+" if isinstance(node.op, ast.Mult) else "-"
                return f"({log(node.left)} {sign} {log(node.right)})"
            case ast.BinOp(op=ast.Pow()):
                return f"({_text(node.right)} * {log(node.left)})"
            case ast.BinOp(op=ast.Add()) if is_positive(node):
                return f"_log_sum({log(node.left)}, {log(node.right)})"
            case ast.IfExp() if at_zero(node.body) > 0 and at_zero(node.orelse) > 0:
                return f"({log(node.body)} if {_text(node.test)} else {log(node.orelse)})"
        return f"log({'-' if at_zero(node) < 0 else ''}{_text(node)})"

    def is_positive(node: ast.expr) -> bool:
        """For every t, by its form alone."""
        match node:
            case ast.Call(func=ast.Name(id="exp")):
                return True
            case ast.BinOp(op=ast.Add() | ast.Mult() | ast.Div()):
                return is_positive(node.left) and is_positive(node.right)
            case ast.BinOp(op=ast.Pow()):
                return is_positive(node.left)
        is_constant = not any(getattr(part, "id", "") == "t" for part in ast.walk(node))
        return is_constant and at_zero(node) > 0

    return log(node)


def log_sum(a: float, b: float) -> float:
    """np.logaddexp, in a form that vectorises when compiled."""
    return np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b)))


def _text(node: ast.expr) -> str:
    return f"({ast.unparse(node)})"
