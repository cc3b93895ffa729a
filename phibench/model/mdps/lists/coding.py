"""Columns of labels as indices, and `*`, which stands for all of them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phibench.model.arrays import Ints, require_bytes
from phibench.model.mdps.forms.labels import labelled

WILDCARD = "*"
EVERY = -1  # the wildcard's index
_BYTES_PER_ROW = 100


def coded(columns: list[Any], kind: str, match_case: bool | None) -> tuple[list[Any], list[Ints]]:
    """The labels that these columns of text share, and each column as indices."""
    cells = pa.concat_arrays(columns).dictionary_encode()
    texts = cells.dictionary
    is_label = pc.not_equal(texts, WILDCARD).to_numpy(zero_copy_only=False) | (len(texts) == 1)
    index = np.full(len(texts), EVERY)
    labels, index[is_label] = _labelled(texts.filter(is_label), kind, match_case)
    bounds = np.cumsum([len(column) for column in columns[:-1]], dtype=int)
    return labels, np.split(index[cells.indices.to_numpy()], bounds)


def spread(codes: Ints, count: int) -> tuple[Ints, Ints]:
    """With each wildcard made into `count` rows: the row that each came from, and its index."""
    is_wild = codes == EVERY
    require_bytes(_BYTES_PER_ROW * count * int(is_wild.sum()), f"writing out its {WILDCARD}")
    origin = np.repeat(np.arange(len(codes)), np.where(is_wild, count, 1))
    written = codes[origin]
    written[is_wild[origin]] = np.tile(np.arange(count), is_wild.sum())
    return origin, written


def _labelled(texts: Any, kind: str, match_case: bool | None) -> tuple[list[Any], Ints]:
    """As `labelled`, but quick for a million whole numbers."""
    if pc.all(pc.match_substring_regex(texts, r"^-?(0|[1-9]\d{0,17})([.,]00?)?$")).as_py():
        whole = pc.cast(pc.replace_substring_regex(texts, "[.,].*", ""), pa.int64())
        numbers, index = np.unique(whole.to_numpy(), return_inverse=True)
        return numbers.tolist(), index
    return labelled(texts.to_pylist(), kind, match_case)
