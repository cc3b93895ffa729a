# ruff: noqa: NPY002
import random

import numpy as np
import pytest

from phibench.model.runs.randomness import seeded_globals


def draws():
    return np.random.normal(), random.gauss()


def seeded_draws(*entropy):
    with seeded_globals(*entropy):
        return draws()


def test_the_numbers_follow_from_the_entropy_alone():
    assert seeded_draws(1, 2) == seeded_draws(np.int64(1), 2)
    entropies = [(), (0,), (1,), (1, 0), (0, 1), (2**80,)]
    numbers = {number for entropy in entropies for number in seeded_draws(*entropy)}
    assert len(numbers) == 2 * len(entropies)


@pytest.mark.parametrize("draw", [np.random.normal, random.random, None])
def test_it_knows_whether_anything_has_drawn(draw):
    with seeded_globals(1) as have_drawn:
        if draw:
            draw()
        assert have_drawn() == bool(draw)


def test_the_callers_generators_go_on_as_if_nothing_had_happened():
    with seeded_globals(5):
        expected = [draws(), draws()]
    with seeded_globals(5):
        first = draws()  # each generator now holds the second of a pair of normals
        with pytest.raises(KeyError), seeded_globals(6):
            raise KeyError(draws())
        assert [first, draws()] == expected
