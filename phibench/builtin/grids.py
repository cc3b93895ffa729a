"""Grid worlds."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from phibench.builtin.transitions import Transition, from_transitions, uniform_over
from phibench.model.arrays import require_memory
from phibench.model.errors import InputError, require
from phibench.model.mdps.mdp import MDP, Grid
from phibench.model.text import read_text

Cell = tuple[int, int]
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_SPELLINGS = str.maketrans("FH", ".X", " \t")  # FrozenLake's letters; spaces only pad
_FOUR_ROOMS = """
    .....#.....
    .....#.....
    ...........
    .....#.....
    .....#.....
    #.####.....
    .....###G##
    .....#.....
    .....#.....
    ...........
    .....#.....
"""


def grid_world(
    map: str | Sequence[str] | None = None,
    path: Path | None = None,
    size: int = 5,
    slip: float = 0.0,
    goal_reward: float = 1.0,
    trap_reward: float = -1.0,
    step_reward: float = 0.0,
    gamma: float = 0.9,
) -> MDP:
    """A grid from a text map, or an open one with the goal in a corner: the paper's Figure 2.

    In a map, . is free, # a wall, S a start, G a goal and X a trap. Goals and traps pay on entry
    and then absorb. A move into a wall stays. With probability `slip`, a move goes one of the
    three other ways instead. There is a fifth action, stay.
    """
    require(map is None or path is None, "give a map or a path, not both.")
    if map is None and path is None:
        require(size >= 1, f"size must be at least 1, not {size}.")
        require_memory(size * size, 5, 17 * size * size)
        map = ["G".ljust(size, "."), *["." * size] * (size - 1)]
    rows = _parsed(read_text(path) if path else map or "")
    payoffs = {"G": goal_reward, "X": trap_reward}

    def land(cell: Cell, target: Cell, mark: str) -> tuple[Cell, float]:
        return cell if mark == "#" else target, step_reward + payoffs.get(mark, 0.0)

    return _grid(rows, MOVES | {"stay": (0, 0)}, land, slip, gamma)


def four_rooms(slip: float = 1 / 3, gamma: float = 0.9) -> MDP:
    """Four rooms joined by doorways, the goal in the east one (Sutton, Precup and Singh 1999)."""

    def land(cell: Cell, target: Cell, mark: str) -> tuple[Cell, float]:
        return cell if mark == "#" else target, float(mark == "G")

    return _grid(_parsed(_FOUR_ROOMS), MOVES, land, slip, gamma)


def cliff(slip: float = 0.0, gamma: float = 0.9) -> MDP:
    """Cliff walking: −1 a step, and −100 and a new start for a fall (Sutton and Barto, 6.6)."""

    def land(cell: Cell, target: Cell, mark: str) -> tuple[Cell, float]:
        return ((3, 0), -100.0) if mark == "X" else (cell if mark == "#" else target, -1.0)

    return _grid(["." * 12] * 3 + ["S" + "X" * 10 + "G"], MOVES, land, slip, gamma, barred="#X")


def teleport_grid(gamma: float = 0.9) -> MDP:
    """Two cells pay 10 and 5 and send you away; a wall costs 1 (Sutton and Barto, Figure 3.5)."""
    jumps = {(0, 1): ((4, 1), 10.0), (0, 3): ((2, 3), 5.0)}

    def land(cell: Cell, target: Cell, mark: str) -> tuple[Cell, float]:
        return jumps.get(cell, (cell, -1.0) if mark == "#" else (target, 0.0))

    return _grid(["." * 5] * 5, MOVES, land, 0.0, gamma)


def _parsed(text: str | Sequence[str]) -> list[str]:
    lines = text.splitlines() if isinstance(text, str) else text
    rows = [row for line in lines if (row := line.upper().translate(_SPELLINGS))]
    require(set("".join(rows)) - {"#"}, "the map has no cell to stand on.")
    for number, row in enumerate(rows, 1):
        if strange := sorted(set(row) - set(".#SGX")):
            raise InputError(f"row {number} of the map has {strange[0]!r}. Use . # S G or X.")
        require(
            len(row) == len(rows[0]),
            f"row {number} of the map has {len(row)} cells, and row 1 has {len(rows[0])}. "
            "Write a free cell as a dot.",
        )
    inside = [line.strip() for line in lines if line.strip()]
    gaps = {tuple(i for i, mark in enumerate(line) if mark == " ") for line in inside}
    require(
        len(gaps) == 1, "the map has spaces between some cells only. Write a free cell as a dot."
    )
    return rows


def _grid(
    rows: list[str],
    moves: dict[str, Cell],
    land: Callable[[Cell, Cell, str], tuple[Cell, float]],
    slip: float,
    gamma: float,
    barred: str = "#",
) -> MDP:
    """`land(cell, target, the target's mark)` gives where a move ends, and its reward."""
    require(0 <= slip <= 1, f"slip must be a probability, not {slip}.")
    marks = {(y, x): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    index = {cell: s for s, cell in enumerate(c for c in marks if marks[c] not in barred)}

    def transitions() -> Iterator[Transition]:
        for cell, s in index.items():
            for a, move in enumerate(moves.values()):
                if marks[cell] in "GX":
                    yield s, a, s, 1.0, 0.0
                    continue
                for (down, right), chance in _slips(move, slip).items():
                    target = cell[0] + down, cell[1] + right
                    end, reward = land(cell, target, marks.get(target, "#"))
                    yield s, a, index[end], chance, reward

    mu = uniform_over([s for cell, s in index.items() if marks[cell] == "S"], len(index))
    grid = Grid(rows, list(index), list(moves.values()))
    return from_transitions(transitions(), [*map(str, index)], list(moves), gamma, mu=mu, grid=grid)


def _slips(move: Cell, slip: float) -> dict[Cell, float]:
    if not slip or move == (0, 0):
        return {move: 1.0}
    return dict.fromkeys(MOVES.values(), slip / 3) | {move: 1 - slip}
