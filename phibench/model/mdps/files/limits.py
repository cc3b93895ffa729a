"""How much a file may hold, and what is said of one that cannot be opened."""

from collections.abc import Iterator
from contextlib import contextmanager

from phibench.model.errors import InputError, require

MOST_UNPACKED = 2**29  # bytes, in gzip or in a workbook
MOST_JSON = 2**28  # characters
MOST_NESTING = 32  # levels of JSON
MOST_CELLS = 10**9  # in Parquet or Arrow


def require_unpacked(size: int) -> None:
    require(
        size <= MOST_UNPACKED,
        f"it unpacks to more than {MOST_UNPACKED // 2**20} MiB. Save it as plain text or Parquet.",
    )


@contextmanager
def opening(kind: str) -> Iterator[None]:
    """Around a library's reader, which may raise nearly anything on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"it does not fit in memory: {error}.") from None
    except Exception as error:
        raise InputError(f"it is damaged, or not {kind} ({error}).") from None
