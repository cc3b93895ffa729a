"""The gap against the step, for all the methods of an experiment."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from phibench.analysis.cases import MOST_NAMED, Case, Series, only_case
from phibench.model.arrays import Floats
from phibench.report.plots.axes import GAP, axes_or_new, in_powers, in_steps, note_data
from phibench.report.plots.style import FAINT, line_of, method_label, series_label
from phibench.store.results import Results

BAND = 25, 50, 75
_OPTIMAL = -1e300  # stands for a gap of exactly 0 in percentiles


def plot_gap(
    results: Results,
    ax: Axes | None = None,
    *,
    log_steps: bool | None = None,
    brief: bool = False,
    **where: Any,
) -> Axes:
    """The median gap over seeds, in a band between the quartiles.

    `where` selects runs, as in `Results.select`. Of many methods the best are named, and the rest
    are grey. Steps are on a log scale if the runs' lengths differ widely, or with `log_steps`.
    `brief` labels name the method alone.
    """
    results, ax = results.select(**where), axes_or_new(ax)
    case = only_case(results)
    leading = case.leading(MOST_NAMED)
    ordered = dict.fromkeys([*leading, *case.series])
    curves = {s: curve for s in ordered if (curve := _percentiles(results, s)) is not None}
    named = [curves[series] for series in leading if series in curves]
    if log_steps is None:
        lengths = [max(curve[0][-1], 1) for curve in named]
        log_steps = max(lengths, default=1) > 30 * min(lengths, default=1)
    lowest = min((_lowest(curve[2]) for curve in named), default=0.0)
    others = []
    for series, (step, low, median, high) in curves.items():
        columns = {"lower_quartile": low, "log10_gap": median, "upper_quartile": high}
        exact = {name: np.where(v < _OPTIMAL / 10, -np.inf, v) for name, v in columns.items()}
        note_data(ax, case=case.name, method=series.method, eta=series.eta, step=step, **exact)
        x = np.log10(np.maximum(step, 0.5)) if log_steps else step
        low, median, high = (
            np.maximum(v, lowest - 1e3 * (1 + abs(lowest))) for v in (low, median, high)
        )
        if series in leading:
            line = _draw(ax, results, case, series, x, (low, median, high))
            if brief:
                line.set_label(method_label(results, series.method))
        else:
            others.append(np.column_stack([x, median]))
    _frame(ax, case, lowest, named, log_steps)
    if others:
        label = "Others" if brief else f"{len(others)} others"
        lines = LineCollection(others, colors=FAINT, linewidths=0.5, zorder=1, label=label)
        ax.add_collection(lines, autolim=False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper right")
    return ax


def _percentiles(results: Results, series: Series) -> Floats | None:
    """Rows: step, then BAND. A run keeps its last gap, and the curve ends where half have ended."""
    traces = [trace for run in series.runs if (trace := results.trace(run.run_id))]
    if not traces:
        return None
    end = np.quantile([trace["step"][-1] for trace in traces], 0.5, method="higher")
    longest = max((trace["step"] for trace in traces), key=len)
    step = np.append(longest[longest < end], end)
    gaps = [np.interp(step, t["step"], np.maximum(t["log10_gap"], _OPTIMAL)) for t in traces]
    if all(trace["step"][-1] == end for trace in traces):
        return np.vstack([step, np.percentile(gaps, BAND, axis=0)])
    # Averaging a run that has ended with one that has not would put a kink in the curve.
    low = np.percentile(gaps, BAND[0], axis=0, method="lower")
    return np.vstack([step, low, np.percentile(gaps, BAND[1:], axis=0, method="higher")])


def _lowest(median: Floats) -> float:
    return (
        float(median[median > _OPTIMAL / 1e200].min(initial=np.inf)) if median[0] > -1e99 else 0.0
    )


def _draw(
    ax: Axes, results: Results, case: Case, series: Series, x: Floats, band: tuple[Floats, ...]
) -> Any:
    low, median, high = band
    line, label = line_of(results, series.method), series_label(results, case, series)
    siblings = [s for s in case.leading(MOST_NAMED) if s.method == series.method]
    if len(siblings) > 1:  # a method keeps its colour and dashes, so width tells its steps apart
        rank = sorted(s.eta for s in siblings).index(series.eta)
        line["linewidth"] = 0.7 + 1.7 * rank / (len(siblings) - 1)
    unfinished = len(series.runs) - series.finished
    if unfinished and len(series.runs) > 1:
        label += f" ({unfinished}/{len(series.runs)} unfinished)"
    # Where two curves coincide, the one with more gaps lies on top.
    dashes = line["linestyle"][1]
    (drawn,) = ax.plot(
        x, median, label=label, zorder=3 + sum(dashes[1::2]) / (sum(dashes) or 1), **line
    )
    if len(series.runs) > 1:
        ax.fill_between(x, low, high, color=line["color"], alpha=0.13, linewidth=0)
    if series.median_cost == np.inf:
        ax.plot(x[-1], median[-1], "x", color=line["color"], markersize=5, clip_on=False, zorder=5)
    return drawn


def _frame(ax: Axes, case: Case, lowest: float, curves: list[Floats], log_steps: bool) -> None:
    """A last step far past the target, or to a gap of 0, leaves through the bottom."""
    highest = max((curve[3].max() for curve in curves if curve[3].max() > -1e99), default=0.0)
    lowest = np.fmax(lowest, case.log10_target)
    room = 0.04 * max(highest - lowest, 0.1)
    ax.set_ylim(min(lowest, highest) - room, highest + room)
    ax.set_ylabel(GAP)
    in_powers(ax.yaxis)
    in_steps(ax, log_steps)
    if log_steps:
        # Step 0 stands left of step 1, and is shown only for a run that would vanish without it.
        ax.set_xlim(left=np.log10(0.5) if any(curve[0][-1] <= 2 for curve in curves) else 0)
