"""A formula in mathematical notation, within what Matplotlib's mathtext can set."""

import ast
from collections.abc import Mapping

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def latex_of(tree: ast.expr, values: Mapping[str, float]) -> str | None:
    """With the parameters' values filled in; None for a formula with cases."""

    def wrapped(node: ast.expr, least: int) -> str:
        text, binding = typeset(node)
        return text if binding >= least else f"({text})"

    def typeset(node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Name(id=name) if name not in values:
                return r"\pi " if name == "pi" else name, _ATOM
            case ast.Name() | ast.Constant():
                value = values[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)
                digits, _, exponent = f"{value:g}".partition("e")
                if exponent:
                    return rf"{digits} \cdot 10^{{{int(exponent)}}}", _SUM
                return digits, _ATOM if value >= 0 else _SUM
            case ast.UnaryOp():
                sign = "-" if isinstance(node.op, ast.USub) else ""
                return sign + wrapped(node.operand, _PRODUCT), _SUM
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                sign = "+" if isinstance(node.op, ast.Add) else "-"
                return f"{wrapped(node.left, _SUM)} {sign} {wrapped(node.right, _PRODUCT)}", _SUM
            case ast.BinOp(op=ast.Mult()):
                left, right = wrapped(node.left, _PRODUCT), wrapped(node.right, _PRODUCT)
                left = f"({left})" if "/" in left else left
                return left + (r" \cdot " if right[0].isdigit() else " ") + right, _PRODUCT
            case ast.BinOp(op=ast.Div()):
                return f"{wrapped(node.left, _PRODUCT)}/{wrapped(node.right, _POWER)}", _PRODUCT
            case ast.BinOp():
                return f"{wrapped(node.left, _ATOM)}^{{{wrapped(node.right, _SUM)}}}", _POWER
        assert isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        inside = ", ".join(wrapped(argument, _SUM) for argument in node.args)
        forms = {
            "sqrt": rf"\sqrt{{{inside}}}",
            "cbrt": rf"\sqrt[3]{{{inside}}}",
            "abs": f"|{inside}|",
        }
        return forms.get(node.func.id, rf"\mathrm{{{node.func.id}}}({inside})"), _ATOM

    has_cases = any(isinstance(node, ast.IfExp) for node in ast.walk(tree))
    return None if has_cases else typeset(tree)[0]
