"""How much the step size matters, and who is ahead when it is chosen fairly."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from phibench.analysis.cases import step_grid
from phibench.analysis.comparison import Contrast, View, contrasts_of
from phibench.analysis.criteria import STEPS
from phibench.kinds import TABULAR
from phibench.report.content.figures import MOST_NAMED
from phibench.report.content.wording import compared_in
from phibench.report.plots.axes import GAP, axes_or_new, in_powers, note_data
from phibench.report.plots.margins import Scores, mark_infinite
from phibench.report.plots.style import FAINT, THEORY, line_of, marker_of, method_label
from phibench.store.results import Results

MOST_ROWS = 12


def plot_sensitivity(
    results: Results, ax: Axes | None = None, *, statistic: str | float | None = None, **where: Any
) -> Axes:
    """The steps, or the last gap, against the step size, with the statistic's spread.

    Where unfinished runs leave the statistic unknown, it is marked in a strip above the scale.
    """
    results, ax, drawn = results.select(**where), axes_or_new(ax), []
    case = TABULAR.only_case(results, statistic)
    grids = {m: grid for m, steps in case.by_method.items() if len(grid := step_grid(steps)) > 1}
    ranked = (best.series.method for best in case.ranking)
    named = [method for method in ranked if method in grids][:MOST_NAMED]
    for method, grid in grids.items():
        sizes = [series.slope or series.eta for series in grid]
        x, middle = np.log10(sizes), case.criterion.log10(np.array([s.score.most for s in grid]))
        low, high = case.criterion.log10(np.array([series.spread for series in grid])).T
        below, above = case.statistic.spread_columns
        columns = {below: low, f"log10_{case.statistic.name}": middle, above: high}
        unfinished = [series.unfinished for series in grid]
        note_data(
            ax, case=case.name, method=method, step_size=sizes, **columns, unfinished=unfinished
        )
        if method not in named:
            ax.plot(x, middle, color=FAINT, linewidth=0.5, zorder=1)
            continue
        line = line_of(results, method, marker=marker_of(results, method))
        ax.plot(x, middle, label=method_label(results, method), **line)
        ax.fill_between(x, low, high, color=line["color"], alpha=0.1, linewidth=0)
        drawn.append(Scores(x, middle, line))
    names = sorted({r"$\eta$" if grid[0].slope is None else r"$c\eta$" for grid in grids.values()})
    ax.set_xlabel(f"Step size {' or '.join(names)}")
    ax.set_ylabel("Iterations" if case.criterion == STEPS else f"Last {GAP}")
    in_powers(ax.xaxis)
    in_powers(ax.yaxis)
    mark_infinite(ax, drawn)
    if named:
        ax.legend(loc="lower left")
    return ax


def plot_comparison(
    results: Results,
    view: str,
    ax: Axes | None = None,
    reference: str | None = None,
    *,
    focus: str | None = None,
    statistic: str | float | None = None,
    **where: Any,
) -> Axes:
    """Each method's cost over the reference's, with its interval, at the view's first step size.

    `view` is "equal step", "equal slope", "tuned step" or "own step". With a `focus`, it is that
    method's cost over each other's. Arrows mark intervals left open by unfinished runs, and hollow
    marks a tuned step at the edge of its grid.
    """
    results, ax = results.select(**where), axes_or_new(ax)
    case = TABULAR.only_case(results, statistic)
    contrasts = [c for c in contrasts_of(case, reference, focus) if c.view == view]
    is_about_focus = any(contrast.series.method == focus for contrast in contrasts)
    # Each contrast has the series that all share, and that of its own row.
    sides = {
        c: (c.series, c.reference) if is_about_focus else (c.reference, c.series)
        for c in contrasts
        if c.series.method == focus or not is_about_focus
    }
    base = next((shared for shared, _ in sides.values()), None)
    rows = [(c, own.method) for c, (shared, own) in sides.items() if shared is base][:MOST_ROWS]
    ends = np.array([(c.ratio.least, c.ratio.most, *c.ratio.interval[:2]) for c, _ in rows])
    reach = 1.15 * np.abs(ends[np.isfinite(ends)]).max(initial=np.log10(2))
    for row, (contrast, method) in enumerate(rows):
        look = {"color": line_of(results, method)["color"], "marker": marker_of(results, method)}
        _ratio(ax, contrast, row, reach, look)
    ax.axvline(0, **THEORY | {"zorder": 0})
    ax.set_yticks(range(len(rows)), [method_label(results, method) for _, method in rows])
    ax.set(xlim=(-reach, reach), ylim=(max(len(rows), 1) - 0.5, -0.5))
    _ratio_ticks(ax, reach)
    if base:
        step = f", ${base.step_name}$" if view in (View.EQUAL_STEP, View.EQUAL_SLOPE) else ""
        ax.set_title(view.capitalize() + step.replace("η", r"\eta"))
        what, label = compared_in(case).capitalize(), method_label(results, base.method)
        ax.set_xlabel(
            f"{what} of {label}\nrelative to each"
            if is_about_focus
            else f"{what} relative to\n{label}"
        )
    return ax


def _ratio(ax: Axes, contrast: Contrast, row: int, reach: float, look: dict[str, Any]) -> None:
    least, most, (low, high, _) = contrast.ratio
    colour = look["color"]
    names = {"method": contrast.series.method, "against": contrast.reference.method}
    note_data(
        ax, view=[contrast.view.value], **names, log10_low=low, log10_ratio=least, log10_high=high
    )
    if not contrast.decided:
        ax.text(0, row, "neither finished", ha="center", va="center", size="small", color=colour)
        return
    ax.plot(np.clip([low, high], -reach, reach), [row, row], color=colour, linewidth=1)
    for end in {low, high} & {-np.inf, np.inf}:
        ax.plot(np.sign(end) * reach, row, ">" if end > 0 else "<", color=colour, clip_on=False)
    if np.isfinite([least, most]).all():
        face = "white" if contrast.at_edge else colour
        ax.plot((least + most) / 2, row, markerfacecolor=face, markersize=4.5, **look)


def _ratio_ticks(ax: Axes, reach: float) -> None:
    if reach > 2.5:
        in_powers(ax.xaxis)
        return
    factor = max(n for n in (2, 3, 5, 10, 30, 100) if np.log10(n) <= reach)
    ax.set_xticks(np.log10([1 / factor, 1, factor]), [f"1/{factor}", "1", str(factor)])
