"""The gap against the step, for all the methods of an experiment."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from phibench.analysis.cases import Case
from phibench.analysis.curves import Curve, gap_curve
from phibench.analysis.series import Series
from phibench.kinds import TABULAR
from phibench.model.arrays import Floats
from phibench.report.content.figures import MOST_NAMED
from phibench.report.plots.axes import GAP, axes_or_new, in_powers, in_steps, note_data
from phibench.report.plots.style import FAINT, line_of, method_label, series_label
from phibench.store.results import Results


def plot_gap(
    results: Results,
    ax: Axes | None = None,
    *,
    log_steps: bool | None = None,
    brief: bool = False,
    statistic: str | float | None = None,
    **where: Any,
) -> Axes:
    """The median gap between the quartiles; under noise, the mean gap in its 95% interval.

    `where` selects runs, as in `Results.select`, and `statistic` is as in [report]. Of many methods
    the best are named, and the rest are grey. Steps are on a log scale if the runs' lengths differ
    widely, or with `log_steps`. `brief` labels name the method alone.
    """
    results, ax = results.select(**where), axes_or_new(ax)
    case = TABULAR.only_case(results, statistic)
    leading = case.leading(MOST_NAMED)
    ordered = dict.fromkeys([*leading, *case.series])
    curves = {series: curve for series in ordered if (curve := gap_curve(results, series))}
    named = [curves[series] for series in leading if series in curves]
    if log_steps is None:
        lengths = [max(curve.step[-1], 1) for curve in named]
        log_steps = max(lengths, default=1) > 30 * min(lengths, default=1)
    lowest = min(_finite([curve.middle for curve in named]), default=0.0)
    highest = max(_finite([np.fmax(curve.high, curve.middle) for curve in named]), default=0.0)
    # A gap of 0, or a quartile of failed runs, lies far outside the frame.
    reach = 1e3 * (1 + abs(lowest) + abs(highest))
    others = []
    for series, curve in curves.items():
        below, above = series.statistic.spread_columns
        columns = {below: curve.low, "log10_gap": curve.middle, above: curve.high}
        note_data(
            ax, case=case.name, method=series.method, eta=series.eta, step=curve.step, **columns
        )
        x = np.log10(np.maximum(curve.step, 0.5)) if log_steps else curve.step
        middle, low, high = np.clip([curve.middle, curve.low, curve.high], -reach, reach)
        if series in leading:
            line = _draw(ax, results, case, series, Curve(x, middle, low, high))
            if brief:
                line.set_label(method_label(results, series.method))
        else:
            others.append(np.column_stack([x, middle]))
    _frame(ax, np.fmax(lowest, case.log10_target), highest, named, log_steps)
    if others:
        label = "Others" if brief else f"{len(others)} others"
        lines = LineCollection(others, colors=FAINT, linewidths=0.5, zorder=1, label=label)
        ax.add_collection(lines, autolim=False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper right")
    return ax


def _finite(parts: list[Floats]) -> Floats:
    values = np.concatenate([np.empty(0), *parts])
    return values[np.abs(values) < 1e99]


def _draw(ax: Axes, results: Results, case: Case, series: Series, curve: Curve) -> Any:
    line, label = line_of(results, series.method), series_label(results, case.series, series)
    siblings = [s for s in case.leading(MOST_NAMED) if s.method == series.method]
    if len(siblings) > 1:  # a method keeps its colour and dashes, so width tells its steps apart
        rank = sorted(s.eta for s in siblings).index(series.eta)
        line["linewidth"] = 0.7 + 1.7 * rank / (len(siblings) - 1)
    if series.unfinished and len(series.runs) > 1:
        label += f" ({series.unfinished}/{len(series.runs)} unfinished)"
    # Where two curves coincide, the one with more gaps lies on top.
    dashes, colour = line["linestyle"][1], line["color"]
    zorder = 3 + sum(dashes[1::2]) / (sum(dashes) or 1)
    (drawn,) = ax.plot(curve.step, curve.middle, label=label, zorder=zorder, **line)
    if len(series.runs) > 1:
        ax.fill_between(curve.step, curve.low, curve.high, color=colour, alpha=0.13, linewidth=0)
    if series.score.most == np.inf:
        x, y = curve.step[-1], curve.middle[-1]
        ax.plot(x, y, "x", color=colour, markersize=5, clip_on=False, zorder=5)
    return drawn


def _frame(ax: Axes, lowest: float, highest: float, curves: list[Curve], log_steps: bool) -> None:
    """A last step far past the target, or to a gap of 0, leaves through the bottom."""
    room = 0.04 * max(highest - lowest, 0.1)
    ax.set_ylim(min(lowest, highest) - room, highest + room)
    ax.set_ylabel(GAP)
    in_powers(ax.yaxis)
    in_steps(ax, log_steps)
    if log_steps:
        # Step 0 stands left of step 1, and is shown only for a run that would vanish without it.
        ax.set_xlim(left=np.log10(0.5) if any(curve.step[-1] <= 2 for curve in curves) else 0)
