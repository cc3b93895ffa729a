"""The labels of states and actions: which spellings are one label, and their order."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from phibench.model.arrays import Ints
from phibench.model.errors import InputError

_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*|,00?)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_ZERO_DECIMALS = re.compile(r"(?<=\d)\.0*(?=[,)]|$)")


def labelled(texts: Sequence[str], kind: str, match_case: bool | None) -> tuple[list[Any], Ints]:
    """The labels that these texts spell, and each text's index among them.

    Numbers are sorted, and names keep their order. If all names are `quoted`, they are exact.
    """
    if all(_is_quoted(text) or _NUMBER.fullmatch(text) for text in texts):
        exact = [_unquoted(text) if _is_quoted(text) else _value(text) for text in texts]
        order = list(dict.fromkeys(exact)) if any(map(_is_quoted, texts)) else sorted(set(exact))
        places = {label: at for at, label in enumerate(order)}
        return order, np.array([places[label] for label in exact], np.int64)
    names: list[str] = []
    found: dict[str, int] = {}
    index = []
    for text in texts:
        text = unicodedata.normalize("NFC", text)
        spelling = _spelling(text)
        at = found.setdefault(spelling if match_case else _loosely(spelling), len(names))
        if at == len(names):
            names.append(text)
        elif match_case is None and _spelling(names[at]) != spelling:
            raise InputError(
                f"the {kind} {names[at]!r} and {text!r} differ only in letter case, leading zeros "
                "or a stray mark. Spell them alike, or set match_case = true if they differ and "
                "false if not."
            )
        index.append(at)
    return names, np.array(index, np.int64)


def quoted(label: str) -> str:
    """A cell that spells exactly `label`, and that no spreadsheet takes for a formula."""
    marks = (
        mark if mark.isprintable() and mark not in '%";|' else quote(mark, errors="surrogatepass")
        for mark in label
    )
    return f"'{''.join(marks)}'"


def plain(label: Any) -> Any:
    """A label from Python as a number, a text or a tuple of them."""
    if isinstance(label, np.generic | np.ndarray):
        label = label.tolist()
    if isinstance(label, list | tuple):
        return tuple(map(plain, label))
    return label if type(label) in (int, float, str, bool) else str(label)


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == "'"


def _unquoted(text: str) -> Any:
    return unquote(text[1:-1], errors="surrogatepass")


def _value(text: str) -> int | float:
    number = Decimal(text.replace(",", "."))
    return int(number) if number == int(number) else float(number)


def _spelling(text: str) -> str:
    """The same for `1` and `1.0`, and for `(0, 1)`, `(0,1)` and `[0, 1]`."""
    text = " ".join(text.split())
    if _NUMBER.fullmatch(text):
        return str(_value(text))
    if "," not in text:
        return text
    if text[0] == "[" and text[-1] == "]":
        text = f"({text[1:-1]})"
    if "." in text:
        text = _ZERO_DECIMALS.sub("", _NUMPY_SCALAR.sub(r"\1", text))
    return text.replace(", ", ",").replace(" ,", ",").replace("( ", "(").replace(" )", ")")


def _loosely(spelling: str) -> str:
    """The same for spellings that may be a slip of the hand, or may be meant."""
    if not spelling.isprintable():
        spelling = "".join(filter(str.isprintable, spelling))
    loose = unicodedata.normalize("NFKC", spelling).casefold()
    if loose.isdigit():
        return loose.lstrip("0") or "0"
    return loose[:-1] if loose[-1:] == "." and loose[:-1].isalpha() else loose
