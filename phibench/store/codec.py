"""One run's outcome as one Parquet file, whose checksums reveal any damage."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phibench.model.arrays import Floats
from phibench.model.runs.outcome import Check, Outcome, Verdict
from phibench.model.runs.stop import Status


class DamagedError(Exception):
    """A stored file is cut short or corrupt."""


def encode(outcome: Outcome) -> bytes:
    """One row: `record` is JSON, and `trace` and `arrays` hold its arrays' numbers end to end."""
    groups = {"trace": outcome.trace, "arrays": outcome.arrays}
    shapes = {g: {name: np.shape(a) for name, a in arrays.items()} for g, arrays in groups.items()}
    columns = {"record": pa.array([json.dumps(vars(outcome) | shapes, default=str)])}
    for group, arrays in groups.items():
        flat = np.concatenate([np.empty(0), *(np.ravel(array) for array in arrays.values())])
        columns[group] = pa.LargeListArray.from_arrays([0, len(flat)], flat)
    sink = pa.BufferOutputStream()
    options = {"use_dictionary": False, "write_statistics": False, "store_schema": False}
    pq.write_table(pa.table(columns), sink, write_page_checksum=True, **options)
    return sink.getvalue().to_pybytes()


def decode(path: Path) -> Outcome:
    try:
        file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
        table = file.read(use_threads=False)
        record = json.loads(table["record"][0].as_py())
        groups = {g: _split(table[g][0].values, record[g]) for g in ("trace", "arrays")}
    except FileNotFoundError:
        raise
    except (OSError, ValueError, KeyError, IndexError, pa.ArrowException) as error:
        raise DamagedError(path) from error
    checks = record["checks"] and [Check(n, Verdict(v), text) for n, v, text in record["checks"]]
    return Outcome(**record | groups | {"status": Status(record["status"]), "checks": checks})


def _split(values: Any, shapes: dict[str, list[int]]) -> dict[str, Floats]:
    flat, arrays, start = values.to_numpy(), {}, 0
    for name, shape in shapes.items():
        end = start + math.prod(shape)
        arrays[name], start = flat[start:end].reshape(shape).copy(), end
    return arrays
