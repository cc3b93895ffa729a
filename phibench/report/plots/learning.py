"""Neural training."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from phibench.analysis.curves import learning_curve
from phibench.kinds import NEURAL
from phibench.report.content.figures import MOST_NAMED
from phibench.report.plots.axes import axes_or_new, in_powers, in_steps, log10_or_nan, note_data
from phibench.report.plots.style import line_of, marker_of, series_label
from phibench.store.results import Results

MOST_ROWS = 20
_LABELS = {"episode_return": "Return", "kl": "KL per update", "clipped_share": "Clipped advantages"}


def plot_learning(
    results: Results,
    ax: Axes | None = None,
    *,
    column: str = "episode_return",
    statistic: str | float | None = None,
    **where: Any,
) -> Axes:
    """The median over seeds, and the quartiles, of `episode_return`, `kl` or `clipped_share`."""
    results, ax = results.select(**where), axes_or_new(ax)
    case = NEURAL.only_case(results, statistic)
    for series in case.leading(MOST_NAMED):
        if not (curve := learning_curve(results, series, column)):
            continue
        below, above = series.statistic.spread_columns
        band = {below: curve.low, series.statistic.name: curve.middle, above: curve.high}
        note_data(
            ax, quantity=column, method=series.method, eta=series.eta, step=curve.step, **band
        )
        values = np.array(list(band.values()))
        low, middle, high = log10_or_nan(values) if column == "kl" else values
        line = line_of(results, series.method, linewidth=1.0)
        ax.plot(curve.step, middle, label=series_label(results, case.series, series), **line)
        ax.fill_between(curve.step, low, high, color=line["color"], alpha=0.13, linewidth=0)
    in_steps(ax)
    ax.set(xlabel="Environment steps", ylabel=_LABELS[column])
    if column == "kl":
        in_powers(ax.yaxis)
    if column == "clipped_share":
        ax.set_ylim(-0.03, 1.03)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    if ax.lines:
        ax.legend()
    return ax


def plot_final_returns(results: Results, ax: Axes | None = None, **where: Any) -> Axes:
    """The mean and standard deviation over seeds, as in the paper's Figure 5, and each seed."""
    results, ax = results.select(**where), axes_or_new(ax)
    case = NEURAL.only_case(results)
    shown = case.leading(MOST_ROWS)
    for row, series in enumerate(shown):
        mean, spread = series.moments(lambda run: run.mean_return)
        colour = line_of(results, series.method)["color"]
        each = [run.mean_return for run in series.runs]
        ax.plot(each, np.full(len(each), row + 0.18), "|", color=colour, alpha=0.7)
        ax.errorbar(
            mean,
            row,
            xerr=np.nan_to_num(spread),
            marker=marker_of(results, series.method),
            color=colour,
            capsize=3,
            markersize=5,
        )
        note_data(ax, method=[series.method], eta=series.eta, mean=mean, standard_deviation=spread)
    ax.set_yticks(range(len(shown)), [series_label(results, case.series, one) for one in shown])
    ax.set(ylim=(len(shown) - 0.5, -0.5), xlabel="Return of the final policy")
    return ax
