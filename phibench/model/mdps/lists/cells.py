"""A table as it was opened, before its columns have a meaning."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Cells:
    names: list[str]
    columns: list[Any]  # Arrow arrays of trimmed text or of numbers, with blanks as null
    place_of: Callable[[int], str]  # such as "line 7", for a row. Slow, so only for messages
    may_have_decimal_commas: bool = False  # even if no cell has one, as between semicolons
    notes: list[str] = field(default_factory=list)
