"""The columns of a transition list, as text, however the file was saved."""

import csv
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from phibench.model.arrays import require_bytes
from phibench.model.errors import InputError, require
from phibench.model.text import read_text

HEADER_WITHIN = 100  # lines
_BYTES_PER_BYTE = 8  # memory while reading, for each byte of the file
# For each role, its plain names, then names that count only when no column has a plain one.
_NAMES = {
    "state": (
        "state s from fromstate statefrom idstatefrom currentstate sourcestate",
        "source src origin start startstate current st s0 obs",
    ),
    "action": ("action a idaction", "act at actionid decision choice control"),
    "next_state": (
        "nextstate s' to tostate stateto idstateto snext nexts sprime state' statenext "
        "targetstate newstate",
        "next target destination dest dst end endstate successor sp s1 s2 st1 ns nextobs",
    ),
    "probability": ("probability p prob transitionprobability", "pr proba probabilities chance"),
    "reward": ("reward r rewards", "rew rt payoff cost costs"),
    "terminated": ("terminated done terminal", ""),
}
_REQUIRED = ("state", "action", "next_state", "probability", "reward")


@dataclass(frozen=True)
class TextColumns:
    columns: dict[str, Any]  # by role: Arrow arrays of trimmed text
    delimiter: str
    is_cost: bool
    _body: bytes
    _header_line: int

    def line_of(self, row: int) -> int:
        """Where a row stands in the file. Slow, so only for messages."""
        lines = enumerate(self._body.decode().split("\n"), self._header_line + 1)
        filled = (number for number, line in lines if not _is_filler(line, self.delimiter))
        return next(islice(filled, row, None), self._header_line)


def read_table(path: Path) -> TextColumns:
    require_bytes(path.stat().st_size * _BYTES_PER_BYTE, "reading it")
    lines = read_text(path).split("\n", HEADER_WITHIN)
    number, delimiter, names = _header(lines[:HEADER_WITHIN])
    roles, text = _roles(names), "\n".join(lines[number:])
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$| (?= )", "", text.replace("\t", " "))
    body = text.encode()
    cells = _cells(body, delimiter, len(names), number)
    columns = {
        role: pc.utf8_trim(cells[at].combine_chunks(), ' \t"\xa0') for role, at in roles.items()
    }
    filled = pc.not_equal(pc.binary_join_element_wise(*columns.values(), ""), "")
    filled = pc.and_not(filled, pc.starts_with(cells[0].combine_chunks(), "# "))
    columns = {role: column.filter(filled) for role, column in columns.items()}
    require(len(columns["state"]), "it has a header but no transitions.")
    table = TextColumns(
        columns, delimiter, _plain(names[roles["reward"]]).startswith("cost"), body, number
    )
    for role in _REQUIRED:
        if (row := pc.index(columns[role], "").as_py()) >= 0:
            raise InputError(f"line {table.line_of(row)} has no {role}. Fill in every cell.")
    return table


def _is_filler(line: str, delimiter: str) -> bool:
    return not line.strip(f'{delimiter} \t"') or line.startswith("# ")


def _cells(body: bytes, delimiter: str, width: int, header_line: int) -> Any:
    ragged = []

    def on_ragged(row: Any) -> str:
        if not _is_filler(row.text, delimiter) and not row.text.startswith("#"):
            ragged.append(row)
        return "error" if ragged else "skip"

    names = list(map(str, range(width)))
    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(body + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"it cannot be read as a table: {error}.") from None
    row = ragged[0]
    before = (b"\n" + body + b"\n").partition(f"\n{row.text}\n".encode())[0]
    line = header_line + before.count(b"\n") + 1
    hint = " With decimal commas, separate cells by semicolons." if delimiter == "," else ""
    raise InputError(
        f"line {line} has {row.actual_columns} cells, not {width}: {row.text[:80]!r}."
        + (hint if row.actual_columns > width else "")
    )


def _plain(name: str) -> str:
    """Without case, punctuation or a remark in brackets: `Next state (id)` is `nextstate`."""
    bare = re.sub(r"\(.*|\[.*", "", name.lower())
    return re.sub(r"[^a-z0-9']", "", re.sub("[′’`´]", "'", bare))


def _matches(names: list[str], role: str) -> list[int]:
    plain, other = (spellings.split() for spellings in _NAMES[role])
    found = [at for at, name in enumerate(names) if _plain(name) in plain]
    return found or [at for at, name in enumerate(names) if _plain(name) in other]


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The line that names the most columns: its number, its delimiter and its cells."""
    best, header = 0.0, (0, ",", [""])
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t| ":
            text = " ".join(line[:10_000].split()) if delimiter == " " else line[:10_000]
            names = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
            # A title that names the columns in a sentence must lose to the header below it.
            score = sum(bool(_matches(names, role)) for role in _REQUIRED) - (delimiter == " ") / 2
            if score > best or (score == best and number > header[0] and best >= 4):
                best, header = score, (number, delimiter, names)
    require(
        best >= 2,
        "it has no header. Start it with the line: state,action,next_state,probability,reward",
    )
    return header


def _roles(names: list[str]) -> dict[str, int]:
    roles = {}
    for role in _NAMES:
        found = _matches(names, role)
        require(
            len(found) < 2,
            f"{' and '.join(repr(names[at]) for at in found)} could each be the {role} column. "
            "Rename all but one.",
        )
        require(
            found or role not in _REQUIRED,
            f"none of its columns ({', '.join(names)}) is the {role}. Name that column {role}.",
        )
        if found:
            roles[role] = found[0]
    return roles
