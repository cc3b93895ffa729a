"""JSON: a table of outcomes, arrays by name, or a list of transitions."""

import json
import re
from collections import Counter
from typing import Any

import numpy as np

from phibench.model.errors import InputError, require
from phibench.model.mdps.files.limits import MOST_JSON, MOST_NESTING

_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def open_json(text: str) -> Any:
    require(len(text) <= MOST_JSON, f"JSON may have {MOST_JSON // 2**20} MiB. Save it as Parquet.")
    require(_nesting(text) <= MOST_NESTING, f"it is nested more than {MOST_NESTING} levels deep.")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        found = repr(text[error.pos : error.pos + 20]) if error.pos < len(text) else "the end"
        raise InputError(
            f"it is not valid JSON: {error.msg} at line {error.lineno}, before {found}. "
            "JSON has no comments, no trailing commas and no single quotes."
        ) from None


def _nesting(text: str) -> int:
    unquoted = re.sub(r'"(?:[^"\\]++|\\.)*+"?', "", text).encode()
    brackets = np.frombuffer(unquoted.translate(None, _ALL_BUT_BRACKETS), np.uint8)
    steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
    return int(steps.cumsum(dtype=np.int32).max(initial=0))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"it has the key {key!r} twice in one object. Keep one.")
    return mapping
