"""Numbers as people write them: 0.5, 0,5, 1/2, 50%, 1,000.5."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phibench.model.arrays import Floats
from phibench.model.errors import InputError
from phibench.model.mdps.lists.cells import Cells

# What may be a thousand and some, or one and some thousandths.
_EITHER = r"^[-+]?[1-9]\d{0,2}%s\d{3}$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?$"


def read_numbers(table: Cells, columns: dict[str, Any]) -> dict[str, Floats]:
    """These columns as floats, with NaN for a blank.

    They share one decimal mark, which the file itself must settle.
    """
    texts = {
        role: pc.replace_substring(column, "−", "-")
        for role, column in columns.items()
        if pa.types.is_string(column.type)
    }
    decimal = _decimal_mark(table, pa.chunked_array(texts.values(), pa.string()))
    return {
        role: _parsed(table, role, texts[role], decimal) if role in texts else _floats(column)
        for role, column in columns.items()
    }


def _floats(column: Any) -> Floats:
    return pc.cast(column, pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _decimal_mark(table: Cells, cells: Any) -> str:
    commas = cells.filter(pc.match_substring(cells, ","))
    if not len(commas) and not table.may_have_decimal_commas:
        return "."
    points = cells.filter(pc.match_substring(cells, "."))
    proofs = {}
    for mark, found in {",": commas, ".": points}.items():
        last = pc.match_substring_regex(found, rf"^[^{mark}]*[{mark}][^.,]*$")
        sure = pc.and_not(last, pc.match_substring_regex(found, _EITHER % f"[{mark}]"))
        if (at := pc.index(sure, True).as_py()) >= 0:
            proofs[mark] = found[at].as_py()
    if len(proofs) == 2:
        raise InputError(f"it has both {proofs[',']} and {proofs['.']}. Use one decimal mark.")
    if proofs:
        return next(iter(proofs))
    unsure = pc.match_substring_regex(cells, _EITHER % "[.,]")
    if (at := pc.index(unsure, True).as_py()) >= 0:
        place = table.place_of(at % len(table.columns[0]))
        raise InputError(
            f"{place} has {cells[at].as_py()}, where the mark may be a decimal mark or may "
            "separate thousands. Write it without that separator, or add a fourth decimal."
        )
    return "." if len(commas) else ","


def _parsed(table: Cells, role: str, given: Any, decimal: str) -> Floats:
    column, grouping = given, "." if decimal == "," else ","
    if pc.any(pc.match_substring(column, grouping)).as_py():
        grouped = pc.match_substring_regex(column, _GROUPED % (f"[{grouping}]", f"[{decimal}]"))
        column = pc.replace_substring(
            pc.if_else(grouped, pc.replace_substring(column, grouping, ""), column), grouping, "?"
        )
    if decimal == ",":
        column = pc.replace_substring(column, ",", ".")
    try:
        return _floats(column)
    except pa.ArrowInvalid:
        coded = column.fill_null("nan").dictionary_encode()
    values = [_number(text) for text in coded.dictionary.to_pylist()]
    if None in values:
        row = pc.index(coded.indices, values.index(None)).as_py()
        raise InputError(
            f"{table.place_of(row)} has {given[row].as_py()!r} as its {role}, not a number."
        )
    return np.array(values)[coded.indices.to_numpy()]


def _number(text: str) -> float | None:
    ungrouped = re.sub(r"(?<=\d)\s(?=\d{3}\b(?!/))", "", text)
    top, _, bottom = ungrouped.replace("%", "/100").partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return None
