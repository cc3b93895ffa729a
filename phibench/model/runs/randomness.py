"""The global generators, which plugins draw from without being handed one."""

import hashlib
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def seeded_globals(*entropy: int) -> Iterator[Callable[[], bool]]:
    """Inside, `np.random` and `random` follow from `entropy`. After, they are as they were.

    Different entropies give unrelated numbers, (1,) and (1, 0) included. numba's compiled code
    has generators of its own, which this does not reach.

    It gives a function for the end of the block, which says whether anything has drawn from them.
    """
    seed = hashlib.sha256(str([int(number) for number in entropy]).encode()).digest()
    numpy_state, python_state = np.random.get_state(legacy=False), random.getstate()  # noqa: NPY002

    def start() -> None:
        # Both are Mersenne twisters, and would give the same numbers from the same half.
        np.random.seed(np.frombuffer(seed[:16], "<u4"))  # noqa: NPY002
        random.seed(int.from_bytes(seed[16:]))

    def have_drawn() -> bool:
        following = np.random.random(), random.random()  # noqa: NPY002
        start()
        return following != (np.random.random(), random.random())  # noqa: NPY002

    start()
    try:
        yield have_drawn
    finally:
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)
