"""The field's hard-exploration and textbook chains."""

from collections.abc import Iterator

from phibench.builtin.transitions import Transition, from_transitions, uniform_over
from phibench.model.arrays import require_memory
from phibench.model.errors import require
from phibench.model.mdps.mdp import MDP, Grid


def chain(horizon: int = 20, gamma: float | None = None) -> MDP:
    """Where softmax PG stalls: one action leads on, three lead back (Agarwal et al. 2021).

    It has horizon + 2 states, starts in the first and pays 1 for staying in the last. The default
    discount is horizon / (horizon + 1).
    """
    _require_length("horizon", horizon, 1)
    last = horizon + 1

    def transitions() -> Iterator[Transition]:
        yield from ((s, 0, s + 1, 1, 0) for s in range(last))
        yield from ((s, a, s - 1, 1, 0) for s in range(1, last) for a in (1, 2, 3))
        yield last, 0, last, 1, 1

    actions, mu = ["forward", "back 1", "back 2", "back 3"], uniform_over([0], last + 1)
    gamma = horizon / (horizon + 1) if gamma is None else gamma
    return from_transitions(transitions(), range(last + 1), actions, gamma, mu=mu)


def river_swim(states: int = 6, gamma: float = 0.95) -> MDP:
    """Drift left for 5, or swim against the current for 10,000 (Strehl and Littman 2008)."""
    _require_length("states", states, 3)
    last = states - 1

    def transitions() -> Iterator[Transition]:
        yield from ((s, 0, max(s - 1, 0), 1, 5 * (s == 0)) for s in range(states))
        yield from ((0, 1, 0, 0.7, 0), (0, 1, 1, 0.3, 0))
        for s in range(1, last):
            yield from ((s, 1, s - 1, 0.1, 0), (s, 1, s, 0.6, 0), (s, 1, s + 1, 0.3, 0))
        yield from ((last, 1, last - 1, 0.7, 0), (last, 1, last, 0.3, 10_000))

    mu = uniform_over([1, 2], states)
    return from_transitions(transitions(), range(states), ["left", "right"], gamma, mu=mu)


def forest(
    states: int = 3, r1: float = 4, r2: float = 2, p: float = 0.1, gamma: float = 0.9
) -> MDP:
    """Wait or cut a forest that burns with probability p (Chadès et al. 2014, MDPtoolbox).

    At the oldest age, waiting pays r1 and cutting pays r2. Cutting pays 1 at the ages between.
    """
    _require_length("states", states, 2)
    require(0 <= p <= 1, f"p must be a probability, not {p}.")
    oldest = states - 1

    def transitions() -> Iterator[Transition]:
        for age in range(states):
            waiting, cutting = (r1, r2) if age == oldest else (0, min(age, 1))
            yield from ((age, 0, 0, p, waiting), (age, 0, min(age + 1, oldest), 1 - p, waiting))
            yield age, 1, 0, 1, cutting

    return from_transitions(transitions(), range(states), ["wait", "cut"], gamma)


def deep_sea(size: int = 10, gamma: float = 0.99) -> MDP:
    """Sink one row a step; only always going right finds the treasure (Osband et al. 2019).

    Going right costs 0.01 / size and the treasure pays 1. Cells out of reach are left out.
    """
    require(size >= 1, f"size must be at least 1, not {size}.")
    require_memory(size * size // 2, 2, size * size)
    cells = [(row, column) for row in range(size) for column in range(row + 1)]
    index, end = {cell: s for s, cell in enumerate(cells)}, len(cells)

    def transitions() -> Iterator[Transition]:
        for s, (row, column) in enumerate(cells):
            treasure = row == column == size - 1
            yield s, 0, index.get((row + 1, max(column - 1, 0)), end), 1, 0
            yield s, 1, index.get((row + 1, column + 1), end), 1, treasure - 0.01 / size
        yield end, 0, end, 1, 0

    rows = [("." * (row + 1) if row else "S").ljust(size, "#") for row in range(size)]
    grid = Grid(rows, cells, [(1, -1), (1, 1)])
    labels, mu = [*map(str, cells), "end"], uniform_over([0], end + 1)
    return from_transitions(transitions(), labels, ["left", "right"], gamma, mu=mu, grid=grid)


def gambler(goal: int = 100, p: float = 0.4, gamma: float = 1) -> MDP:
    """Stake on a coin until you have the goal or nothing (Sutton and Barto, Example 4.3).

    The state is the capital, and the action a stake of at least 1, which is won with probability p.
    Reaching the goal pays 1. It starts from any capital between the two ends.
    """
    require(goal >= 2, f"goal must be at least 2, not {goal}.")
    require(0 <= p <= 1, f"p must be a probability, not {p}.")
    require_memory(goal + 1, goal // 2, goal * goal // 2)

    def transitions() -> Iterator[Transition]:
        yield from ((end, 0, end, 1, 0) for end in (0, goal))
        for capital in range(1, goal):
            for stake in range(1, min(capital, goal - capital) + 1):
                yield capital, stake - 1, capital + stake, p, capital + stake == goal
                yield capital, stake - 1, capital - stake, 1 - p, 0

    stakes, mu = range(1, goal // 2 + 1), uniform_over(range(1, goal), goal + 1)
    return from_transitions(transitions(), range(goal + 1), stakes, gamma, mu=mu)


def _require_length(name: str, length: int, least: int) -> None:
    require(length >= least, f"{name} must be at least {least}, not {length}.")
    require_memory(length, 4, 4 * length)
