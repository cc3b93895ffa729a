"""The values of a suite as text. In a dict they may be arrays, which `str` would abbreviate."""

import hashlib
import json
from collections.abc import Mapping
from datetime import date, time
from enum import Enum
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from phibench.registry.contents import contents_of

LARGEST_SHOWN = 12  # entries of an array that a label spells out
_WHOLE_AS_TEXT = Path, Enum, Number, date, time


def digest(data: Any) -> str:
    """Stored folders are joined by these, so that of plain data must never change."""
    return digest_of_text(json.dumps(_plain(data), sort_keys=True))


def digest_of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def as_json(data: Any) -> str:
    return json.dumps(_plain(data))


def caption_of(value: Any) -> Any:
    """`value` for a label or a table: plain, short, and different for different values."""
    match value:
        case np.ndarray() if value.size > LARGEST_SHOWN:
            return f"array({'×'.join(map(str, value.shape))}, {contents_of(value)[:8]})"
        case dict():
            return {_plain_key(key): caption_of(item) for key, item in value.items()}
        case list():
            return [caption_of(item) for item in value]
        case tuple():
            return tuple(caption_of(item) for item in value)
    return _plain(value)


def listing(captions: dict[str, Any]) -> str:
    """`p=2, q=3`."""
    return ", ".join(f"{name}={shown(caption)}" for name, caption in captions.items())


def shown(caption: Any) -> str:
    """In few characters, but never so few that two different numbers look alike."""
    if isinstance(caption, float):
        return f"{caption:g}" if float(f"{caption:g}") == caption else repr(caption)
    return str(caption)


def _plain(value: Any) -> Any:
    """What JSON can hold. Any other object is named by its class and a digest of its contents."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {_plain_key(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, _WHOLE_AS_TEXT):
        return str(value)
    return f"{type(value).__name__}({contents_of(value)})"


def _plain_key(key: Any) -> str:
    return key if isinstance(key, str) else str(_plain(key))
