"""JSON: a table of outcomes, arrays by name, or a list of transitions."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from phibench.model.errors import InputError, require
from phibench.model.mdps.files.limits import MOST_JSON, MOST_NESTING
from phibench.model.mdps.lists.cells import Cells

_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def open_json(text: str) -> Any:
    require(len(text) <= MOST_JSON, f"JSON may have {MOST_JSON // 2**20} MiB. Save it as Parquet.")
    require(_nesting(text) <= MOST_NESTING, f"it is nested more than {MOST_NESTING} levels deep.")
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"it is not valid JSON: {error}.") from None
    return _records(document) if _is_records(document) else document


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


def _is_records(document: Any) -> bool:
    return (
        isinstance(document, list)
        and all(isinstance(record, dict) for record in document)
        and any(
            isinstance(value, int | float) for record in document[:1] for value in record.values()
        )
    )


def _records(document: list[dict[str, Any]]) -> Cells:
    import pandas as pd

    from phibench.model.mdps.lists.frames import cells_of

    return replace(cells_of(pd.DataFrame(document)), place_of=lambda row: f"record {row + 1}")
