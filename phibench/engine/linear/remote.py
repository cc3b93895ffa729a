"""The contract through a callback, so that its callers are compiled once for all systems."""

from typing import Any

from phibench.engine.linear import contract
from phibench.engine.native.callback import INTEGER, VECTOR, Bound, Callback, bind, call
from phibench.engine.native.jit import kernel
from phibench.engine.native.reference import whole
from phibench.model.arrays import Floats

SET_POLICY, SOLVE, SOLVE_TRANSPOSED, IMPROVE, EXPECT = range(5)


def served(system: Any, form: object = None) -> Bound:
    return bind(_serve, system, INTEGER, VECTOR, VECTOR, form=form)


def _serve(reference: Any, request: int, given: Floats, out: Floats) -> None:
    system = whole(reference)
    if request == SET_POLICY:
        contract.set_policy(system, given)
    elif request == IMPROVE:
        contract.improve(system, given, out)
    elif request == EXPECT:
        contract.expect(system, given, out)
    else:
        contract.solve(system, given, out, request == SOLVE_TRANSPOSED)


@kernel
def set_policy(system: Callback, policy: Floats) -> None:
    call(system, (SET_POLICY, policy, policy))


@kernel
def solve(system: Callback, b: Floats, x: Floats, transposed: bool) -> None:
    call(system, (SOLVE_TRANSPOSED if transposed else SOLVE, b, x))


@kernel
def improve(system: Callback, residual: Floats, x: Floats) -> None:
    call(system, (IMPROVE, residual, x))


@kernel
def expect(system: Callback, x: Floats, out: Floats) -> None:
    call(system, (EXPECT, x, out))
