"""Axes for quantities that are kept as logarithms, and the record of what was drawn on them."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from phibench.model.arrays import Floats

GAP = r"$V^*(\mu) - V^k(\mu)$"
SUP_GAP = r"$\Vert V^* - V^k \Vert_\infty$"
STEP = "Iteration $k$"

_drawn: WeakKeyDictionary[Axes, list[pd.DataFrame]] = WeakKeyDictionary()


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]


def note_data(ax: Axes, **columns: Any) -> None:
    """Keep these columns for the figure's data file."""
    _drawn.setdefault(ax, []).append(pd.DataFrame(columns))


def data_of(ax: Axes) -> list[pd.DataFrame]:
    return _drawn.get(ax, [])


class _Decades(MaxNLocator):
    """Whole exponents; within a decade or so, round numbers."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        if abs(vmax - vmin) > 2 or max(abs(vmin), abs(vmax)) > 300:
            return super().tick_values(vmin, vmax)
        if abs(vmax - vmin) < 0.7:
            values = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(10**vmin, 10**vmax)
            return np.log10([value for value in values if value > 0])
        return (np.arange(np.floor(vmin), vmax + 1)[:, None] + np.log10([1, 3])).ravel()


def in_powers(axis: Axis) -> None:
    """Label an axis of log10 values as powers of ten: the numbers themselves may underflow."""
    axis.set_major_locator(_Decades(5, integer=True, steps=[1, 2, 4, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda exponent, _: _power(exponent, axis)))


def in_steps(ax: Axes, logarithmic: bool = False) -> None:
    ax.set_xlabel(STEP)
    ax.margins(x=0.02)
    if logarithmic:
        in_powers(ax.xaxis)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(FuncFormatter(_count))


def log10_or_nan(values: Floats) -> Floats:
    """Matplotlib leaves a gap at NaN."""
    with np.errstate(all="ignore"):
        return np.where(values > 0, np.log10(values), np.nan)


def _power(exponent: float, axis: Axis) -> str:
    if np.ptp(axis.get_view_interval()) <= 2 and abs(exponent) < 300:
        digits, _, power = f"{10**exponent:.4g}".partition("e")
        return rf"${digits} \cdot 10^{{{int(power)}}}$" if power else digits
    return f"$10^{{{exponent + 0:.6g}}}$"


def _count(value: float, position: int) -> str:
    for unit, size in (("M", 1e6), ("k", 1e3)):
        if abs(value) >= size:
            return f"{value / size:g}{unit}"
    return f"{value:g}"
