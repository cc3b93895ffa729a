"""Results that have no place on a logarithmic axis: no score at all, or a gap of exactly 0."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from phibench.model.arrays import Floats
from phibench.report.plots.style import FAINT

ROW = 0.055  # of the axis's range


class Scores(NamedTuple):
    x: Floats
    log10_value: Floats
    look: dict[str, Any]  # of its line


def mark_infinite(ax: Axes, drawn: list[Scores]) -> None:
    """Give them a grey strip beyond the scale, with a row for each method, in its own marker."""
    bottom, top = ax.get_ylim()
    ticks = [tick for tick in ax.get_yticks() if bottom <= tick <= top]
    labels = ax.yaxis.get_major_formatter().format_ticks(ticks)
    if not any(np.isfinite(scores.log10_value).any() for scores in drawn):
        ticks, labels = [], []
    limits = []
    for edge, sign, name in ((bottom, -1, "0"), (top, 1, "Unfinished")):
        rows = [scores for scores in drawn if (scores.log10_value == sign * np.inf).any()]
        height = sign * ROW * (top - bottom)
        limits.append(edge + height * (len(rows) + 1) if rows else edge)
        for row, (x, value, look) in enumerate(rows, 1):
            at = x[value == sign * np.inf]
            y = np.full(len(at), edge + height * row)
            ax.plot(at, y, look["marker"], color=look["color"], markersize=3, fillstyle="none")
        if rows:
            ax.axhspan(edge, limits[-1], color=FAINT, alpha=0.2, linewidth=0)
            ticks, labels = [*ticks, (edge + limits[-1]) / 2], [*labels, name]
    if limits != [bottom, top]:
        ax.set_yticks(ticks, labels)
        ax.set_ylim(bottom=limits[0], top=limits[1])
