"""What a reader is told about a model, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from phibench.model.arrays import Floats, Matrix
from phibench.model.errors import unknown

REWARDS_BY = ("state", "next_state")


@dataclass(frozen=True)
class Hints:
    """What a model's own shapes and names cannot say. `MDP` explains each."""

    layout: str | None = None
    normalize: bool = False
    rewards_by: str | None = None
    s_indices: Any = None
    a_indices: Any = None
    columns: Mapping[str, str] | None = None
    keys: Mapping[str, str] | None = None
    match_case: bool | None = None
    outcome: int | str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.rewards_by not in (None, *REWARDS_BY):
            raise unknown("rewards_by", str(self.rewards_by), REWARDS_BY)

    @property
    def names(self) -> dict[str, str]:
        """For each role, the column or the array that the user has named for it."""
        return {**(self.columns or {}), **(self.keys or {})}


@dataclass(frozen=True)
class Grid:
    """How to draw an MDP as a map.

    `rows` has one character per cell: `#` wall, `G` goal, `X` trap, `S` start, `.` free.
    State s stands at `cells[s]` and action a points along `moves[a]`, both as (row, column).
    """

    rows: Sequence[str]
    cells: Sequence[tuple[int, int]]
    moves: Sequence[tuple[int, int]]


@dataclass
class Parts:
    """A model as it was found, not yet checked. What its form does not hold is None."""

    rows: Matrix  # (S·A, S), with row s·A + a
    r: Floats  # (S, A)
    states: Sequence[Any] | None = None
    actions: Sequence[Any] | None = None
    gamma: Any = None
    mu: Any = None
    tie_tolerance: Any = 0
    grid: Grid | None = None
    has_added_end: bool = False  # whether the last state is ours, not the user's
    notes: list[str] = field(default_factory=list)
