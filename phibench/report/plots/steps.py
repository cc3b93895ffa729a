"""How much the step size matters, and who is ahead when it is chosen fairly."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from phibench.analysis.cases import MOST_NAMED, cost, only_case
from phibench.analysis.comparison import AS_GIVEN, TUNED, contrasts_of, step_grid
from phibench.report.plots.axes import GAP, axes_or_new, in_powers, note_data
from phibench.report.plots.style import FAINT, THEORY, line_of, marker_of, method_label
from phibench.store.results import Results

MOST_ROWS = 12


def plot_sensitivity(results: Results, ax: Axes | None = None, **where: Any) -> Axes:
    """The median cost against the step size, with quartiles. A × marks most runs unfinished."""
    results, ax = results.select(**where), axes_or_new(ax)
    case = only_case(results)
    grids = {m: grid for m, steps in case.by_method.items() if len(grid := step_grid(steps)) > 1}
    named = [series.method for series in case.ranking if series.method in grids][:MOST_NAMED]
    for place, (method, grid) in enumerate(grids.items()):
        x = np.log10([series.slope or series.eta for series in grid])
        costs = [[cost(run)[1] for run in series.runs] for series in grid]
        low, high = np.array([np.quantile(c, [0.25, 0.75], method="nearest") for c in costs]).T
        median = np.array([series.median_cost for series in grid])
        note_data(ax, case=case.name, method=method, step_size=10**x, log10_median=median)
        if method not in named:
            ax.plot(x, median, color=FAINT, linewidth=0.5, zorder=1)
            continue
        line = line_of(results, method)
        ax.plot(
            x,
            median,
            marker=marker_of(results, method),
            label=method_label(results, method),
            **line,
        )
        ax.fill_between(x, low, high, color=line["color"], alpha=0.1, linewidth=0)
        lost = x[median == np.inf]
        top = np.full(len(lost), 0.98 - 0.035 * (place % MOST_NAMED))
        ax.plot(lost, top, "x", color=line["color"], transform=ax.get_xaxis_transform())
    names = sorted({r"$\eta$" if grid[0].slope is None else r"$c\eta$" for grid in grids.values()})
    by_gap = np.isnan(case.log10_target)
    ax.set(
        xlabel=f"Step size {' or '.join(names)}", ylabel=f"Last {GAP}" if by_gap else "Iterations"
    )
    in_powers(ax.xaxis)
    in_powers(ax.yaxis)
    if named:
        ax.legend(loc="lower left")
    return ax


def plot_comparison(
    results: Results, view: str, ax: Axes | None = None, reference: str | None = None, **where: Any
) -> Axes:
    """Each method's cost over the reference's, with its interval, at the view's first step size.

    `view` is "equal step", "equal slope" or "tuned step". Arrows mark intervals left open by
    unfinished runs, and hollow marks a tuned step at the edge of its grid.
    """
    results, ax = results.select(**where), axes_or_new(ax)
    case = only_case(results)
    contrasts = [contrast for contrast in contrasts_of(case, reference) if contrast.view == view]
    contrasts = [c for c in contrasts if c.reference is contrasts[0].reference][:MOST_ROWS]
    ratios = [contrast.ratio for contrast in contrasts]
    ends = np.array([(r.low, r.least, r.most, r.high) for r in ratios]).reshape(-1, 4)
    reach = 1.15 * np.abs(ends[np.isfinite(ends)]).max(initial=np.log10(2))
    for row, (contrast, (low, least, most, high)) in enumerate(zip(contrasts, ends, strict=True)):
        method = contrast.series.method
        colour = line_of(results, method)["color"]
        ax.plot(np.clip([low, high], -reach, reach), [row, row], color=colour, linewidth=1)
        for end in {low, high} & {-np.inf, np.inf}:
            ax.plot(np.sign(end) * reach, row, ">" if end > 0 else "<", color=colour, clip_on=False)
        if np.isfinite([least, most]).all():
            face = "white" if contrast.at_edge else colour
            ax.plot(
                (least + most) / 2,
                row,
                marker_of(results, method),
                color=colour,
                markerfacecolor=face,
                markersize=4.5,
            )
        note_data(ax, view=[view], method=method, log10_low=low, log10_ratio=least, log10_high=high)
    ax.axvline(0, **THEORY | {"zorder": 0})
    ax.set_yticks(
        range(len(contrasts)), [method_label(results, c.series.method) for c in contrasts]
    )
    ax.set(xlim=(-reach, reach), ylim=(max(len(contrasts), 1) - 0.5, -0.5))
    _ratio_ticks(ax, reach)
    if contrasts:
        base, what = contrasts[0].reference, "Gap" if np.isnan(case.log10_target) else "Iterations"
        step = "" if view in (TUNED, AS_GIVEN) else f", ${base.step_name}$".replace("η", r"\eta")
        ax.set(
            title=view.capitalize() + step,
            xlabel=f"{what} relative to\n{method_label(results, base.method)}",
        )
    return ax


def _ratio_ticks(ax: Axes, reach: float) -> None:
    if reach > 2.5:
        in_powers(ax.xaxis)
        return
    factor = max(n for n in (2, 3, 5, 10, 30, 100) if np.log10(n) <= reach)
    ax.set_xticks(np.log10([1 / factor, 1, factor]), [f"1/{factor}", "1", str(factor)])
