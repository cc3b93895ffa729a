"""The generators behind `np.random` and `random` in compiled code, which are not Python's."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numba._helperlib


@contextmanager
def seeded_from_python() -> Iterator[None]:
    """Inside, they follow from the state of `random`. After, they are as they were."""
    generators = numba._helperlib.rnd_get_np_state_ptr(), numba._helperlib.rnd_get_py_state_ptr()
    states = [numba._helperlib.rnd_get_state(generator) for generator in generators]
    for generator in generators:
        numba._helperlib.rnd_seed(generator, random.randbytes(16))
    try:
        yield
    finally:
        for generator, state in zip(generators, states, strict=True):
            numba._helperlib.rnd_set_state(generator, state)
