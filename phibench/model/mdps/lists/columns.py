"""A table's columns by their roles."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phibench.model.arrays import Bools
from phibench.model.errors import InputError, require
from phibench.model.mdps.lists.cells import Cells
from phibench.model.mdps.lists.header import naming, roles_of

_TRUE, _FALSE = ["true", "1", "1.0", "yes", "y", "t"], ["false", "0", "0.0", "no", "n", "f", ""]


class Columns:
    """It keeps track of which were read, so that the others can be named."""

    def __init__(self, cells: Cells, given: Mapping[str, str]) -> None:
        self.cells, self._roles = cells, roles_of(cells.names, given)
        self._read: set[int] = set()
        self.count = len(cells.columns[0]) if cells.columns else 0
        require(self.count, "it has a header but no transitions.")

    def __contains__(self, role: str) -> bool:
        return role in self._roles

    def name(self, role: str) -> str:
        return self.cells.names[self._roles[role]]

    def missing(self, role: str) -> InputError:
        return InputError(
            f"none of its columns ({', '.join(self.cells.names)}) is the {role}. "
            f"Name that column {role}, or say which it is with {naming(role)}."
        )

    def peek(self, role: str) -> Any:
        """The column, with blanks as null, which does not yet count as read."""
        if role not in self:
            raise self.missing(role)
        return self.cells.columns[self._roles[role]]

    def read(self, role: str) -> Any:
        """The column, with blanks as null."""
        column = self.peek(role)
        self._read.add(self._roles[role])
        return column

    def filled(self, role: str) -> Any:
        column = self.read(role)
        if column.null_count:
            place = self.cells.place_of(pc.index(column.is_null(), True).as_py())
            raise InputError(f"{place} has no {role}. Fill in every cell.")
        return column

    def text(self, role: str) -> Any:
        return pc.cast(self.filled(role), pa.string())

    def flags(self, role: str) -> Bools:
        if role not in self:
            return np.zeros(self.count, bool)
        cells = pc.utf8_lower(pc.cast(self.read(role), pa.string()).fill_null(""))
        if (row := pc.index(pc.is_in(cells, pa.array(_TRUE + _FALSE)), False).as_py()) >= 0:
            raise InputError(
                f"{self.cells.place_of(row)} has {cells[row].as_py()!r} for whether the episode "
                "ends. Write true or false, or rename that column if it means something else."
            )
        return pc.is_in(cells, pa.array(_TRUE)).to_numpy(zero_copy_only=False)

    def notes(self) -> Sequence[str]:
        ignored = [
            name or f"column {at + 1}, which has no name"
            for at, (name, column) in enumerate(
                zip(self.cells.names, self.cells.columns, strict=True)
            )
            if at not in self._read and (name or column.null_count < self.count)
        ]
        own = [f"Ignored these columns: {', '.join(ignored)}."] if ignored else []
        return [*self.cells.notes, *own]
