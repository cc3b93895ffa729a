"""From the text of a formula to a Phi."""

import ast
from typing import Any

import numpy as np

from phibench.formula.grammar import CONSTANTS, FUNCTIONS, parameters_of, parse
from phibench.formula.latex import latex_of
from phibench.formula.logarithm import log_of, log_sum
from phibench.model.errors import require, unknown
from phibench.model.methods.phi import Function, Phi


def from_formula(expression: str, /, **values: float) -> Phi:
    """ϕ from a formula in t, such as "1 + tanh(k*t)", with a value for each other name."""
    tree = parse(expression)
    names = parameters_of(tree)
    for name, value in values.items():
        if name not in names:
            raise unknown("parameter", name, names)
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        require(is_number and np.isfinite(value), f"{name} must be a number, not {value!r}.")
    missing = sorted(names - set(values) - set(CONSTANTS))
    require(
        not missing,
        f"the formula needs a value for {', '.join(missing)}. Its variable is t; "
        "every other name is a parameter.",
    )
    latex = latex_of(tree, values)
    namespace: dict[str, Any] = {"__builtins__": {}, "_log_sum": log_sum, **FUNCTIONS}
    namespace |= {name: np.float64(value) for name, value in (CONSTANTS | values).items()}
    tree = _NumPyNumbers(namespace).visit(tree)

    def function(source: str) -> Function:
        return eval(f"lambda t: {source}", namespace)  # `parse` has let only arithmetic through

    def at_zero(node: ast.expr) -> float:
        with np.errstate(all="ignore"):
            return function(ast.unparse(node))(np.float64(0))

    f, log = ast.unparse(tree), log_of(tree, at_zero)
    phi = Phi(function(f), log=function(log), latex=latex)
    helps = log != f"log(({f}))" and not at_zero(tree) < 0 and np.isfinite(phi.log(0.0))
    return phi if helps else Phi(phi.f, latex=latex)


class _NumPyNumbers(ast.NodeTransformer):
    """Python's own numbers would raise on 1/0, turn complex, or spend hours on 9**9**9."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def visit_Constant(self, node: ast.Constant) -> ast.Name:
        name = f"_{len(self.namespace)}"
        self.namespace[name] = np.float64(ast.literal_eval(node))
        return ast.Name(name, ast.Load())
