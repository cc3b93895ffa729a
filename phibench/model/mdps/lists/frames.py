"""The cells of a data frame."""

from typing import Any

import pyarrow as pa

from phibench.model.errors import InputError
from phibench.model.mdps.forms.labels import plain
from phibench.model.mdps.lists.cells import Cells


def cells_of(frame: Any) -> Cells:
    """From pandas, a dict of columns, a list of records, or a table that offers itself to Arrow."""
    import pandas as pd

    if isinstance(frame, dict | list):
        try:
            frame = pd.DataFrame(frame)
        except ValueError as error:
            raise InputError(f"its columns do not make a table: {error}.") from None
    elif not isinstance(frame, pd.DataFrame):
        frame = pa.table(frame).to_pandas()
    if levels := [name for name in frame.index.names if name not in (None, *frame.columns)]:
        frame = frame.reset_index(levels)
    frame = frame.dropna(how="all")
    columns = [_column(series) for _, series in frame.items()]
    return Cells(
        [str(name) for name in frame.columns], columns, lambda row: f"row {frame.index[row]}"
    )


def _column(series: Any) -> Any:
    if series.dtype.kind in "biuf":
        return pa.array(series.to_numpy(), from_pandas=True)
    if series.dtype == object:
        series = series.map(lambda cell: str(plain(cell)), na_action="ignore")
    codes, values = series.factorize()
    texts = pa.array([str(value).strip() or None for value in values], pa.string())
    return texts.take(pa.array(codes, mask=codes < 0))
