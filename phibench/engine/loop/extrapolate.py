"""Guess the next solution from the last few: the policy moves smoothly, and so do they."""

from typing import NamedTuple

import numpy as np

from phibench.engine.native.jit import kernel, routine
from phibench.engine.native.lanes import LANES, load, multiply_add, padded, splat, store, total
from phibench.model.arrays import Floats

ORDERS = LANES  # as many rows as padding gives anyway


class History(NamedTuple):
    differences: Floats  # row j is the j-th backward difference of the solutions
    guess: Floats


def empty_history(states: int) -> History:
    return History(padded(ORDERS, states), padded(states))


@kernel
def recall(history: History, x: Floats) -> None:
    for at in range(0, len(history.guess), LANES):
        store(x, at, load(history.guess, at))


@routine
def remember(history: History, x: Floats) -> None:
    """Newton's backward formula, cut off at the order that would have predicted x best."""
    differences, guess = history
    width = len(guess)
    for at in range(0, width, LANES):
        store(guess, at, load(x, at))
    terms, least = 0, np.inf
    for order in range(ORDERS):
        squares = splat(0.0)
        for at in range(0, width, LANES):
            new, old = load(guess, at), load(differences, order * width + at)
            store(differences, order * width + at, new)
            missed = multiply_add(splat(-1.0), old, new)
            store(guess, at, missed)
            squares = multiply_add(missed, missed, squares)
        if total(squares) < least:
            terms, least = order + 1, total(squares)
    for at in range(0, width, LANES):
        summed = splat(0.0)
        for order in range(terms):
            summed = multiply_add(splat(1.0), load(differences, order * width + at), summed)
        store(guess, at, summed)


@routine
def forget(history: History) -> None:
    for s in range(len(history.guess)):
        history.guess[s] = 0.0
        for order in range(ORDERS):
            history.differences[order, s] = 0.0
