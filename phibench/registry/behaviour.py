"""What a plugin's functions return, at points that are always the same."""

from collections.abc import Callable, Iterator
from functools import singledispatch
from typing import Any

import numpy as np

from phibench.model.mdps.mdp import MDP
from phibench.model.methods.phi import Phi

# Spelt as decimals: a power computed here might differ in its last bit from one CPU to the next.
_RADII = [float(f"{digits}e{power}") for power in range(-6, 7) for digits in (1, 1.7, 3.1, 5.3)]
_POINTS = np.array([*(-r for r in reversed(_RADII)), 0, *_RADII])


@singledispatch
def behaviour_of(product: object, model: Callable[[], MDP], steps: int) -> Iterator[Any]:
    """Its answers, in a run of at most `steps` on `model()`. Plain data has none.

    The model is built at once if it is needed. The functions are called as the answers are read.
    """
    return iter(())


@behaviour_of.register
def _(phi: Phi, model: Callable[[], MDP], steps: int) -> Iterator[Any]:
    for function in filter(None, (phi.f, phi.given_log)):
        yield [_answer(function, t) for t in _POINTS]


def _answer(function: Callable[..., Any], *arguments: Any) -> Any:
    """To raise is an answer too, and the later points are still asked."""
    plain = getattr(function, "py_func", function)  # to compile it would take seconds
    try:
        return np.array(plain(*arguments), dtype=float)
    except (Exception, SystemExit) as error:
        return type(error).__name__
