"""A table, as plain cells that the page, LaTeX and the terminal each set."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from phibench.report.content.wording import power


class Number(NamedTuple):
    """A cell that is shown as text and sorted by value."""

    text: str
    value: float

    def __str__(self) -> str:
        return self.text


Cell = str | Number
Cells = dict[str, Cell]  # a row, by column; a column that it lacks is blank


@dataclass(frozen=True)
class Table:
    name: str  # of its file
    caption: str
    rows: list[Cells]

    @cached_property
    def columns(self) -> list[str]:
        """Those that have something to show."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(str(row.get(name, "")) for row in self.rows)]

    def is_numeric(self, column: str) -> bool:
        return isinstance(next(row[column] for row in self.rows if column in row), Number)


def number(value: float | None, form: str = ".4g") -> Number:
    if value is None or math.isnan(value):
        return Number("", math.nan)
    return Number(format(value, form), value)


def from_log10(value: float) -> Number:
    return Number(power(value), value)
