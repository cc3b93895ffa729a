"""What noise in the advantages does."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from phibench.analysis.criteria import LAST_GAP
from phibench.analysis.series import Series
from phibench.kinds import TABULAR
from phibench.model.errors import require
from phibench.report.content.figures import MOST_NAMED
from phibench.report.plots.axes import GAP, axes_or_new, in_powers, note_data
from phibench.report.plots.margins import Scores, mark_infinite
from phibench.report.plots.style import as_text, line_of, marker_of, method_label, with_symbols
from phibench.store.results import Results


def plot_noise(
    results: Results, ax: Axes | None = None, *, statistic: str | float | None = None, **where: Any
) -> Axes:
    """The mean last gap against the noise level, with its interval, at each method's best step."""
    results, ax, drawn = results.select(**where), axes_or_new(ax), []
    for method, at, line, best in _by_level(results, ax, statistic):
        gaps = [replace(series, criterion=LAST_GAP) for series in best]
        middle = np.array([series.score.most for series in gaps])
        low, high = np.array([series.spread for series in gaps]).T
        ax.plot(at, middle, **line)
        ax.fill_between(at, low, high, color=line["color"], alpha=0.1, linewidth=0)
        drawn.append(Scores(np.array(at), middle, line))
        below, above = best[0].statistic.spread_columns
        columns = {below: low, "log10_gap": middle, above: high}
        note_data(ax, method=method, noise=[series.runs[0].noise for series in best], **columns)
    ax.set_ylabel(f"Last {GAP}")
    in_powers(ax.yaxis)
    mark_infinite(ax, drawn)
    return ax


def plot_commitment(
    results: Results, ax: Axes | None = None, *, statistic: str | float | None = None, **where: Any
) -> Axes:
    """The share of runs that end committed to a wrong action, at each method's best step."""
    results, ax = results.select(**where), axes_or_new(ax)
    for method, at, line, best in _by_level(results, ax, statistic):
        shares = [series.wrong_share for series in best]
        ax.plot(at, shares, clip_on=False, **line)
        note_data(ax, method=method, noise=[s.runs[0].noise for s in best], committed=shares)
    ax.set(ylim=(-0.03, 1.03), ylabel="Committed wrongly")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _by_level(
    results: Results, ax: Axes, statistic: str | float | None
) -> Iterator[tuple[str, list[int], dict[str, Any], list[Series]]]:
    """For each method: its places on the axis of levels, its line, and its best series there."""
    cases = [case for case in TABULAR.cases(results, statistic) if case.noise]
    places = {(case.experiment, case.setting) for case in cases}
    require(len(places) == 1, "this plot shows one experiment and setting, with an estimator.")
    best = defaultdict(list)
    for at, case in enumerate(cases):
        for ranked in case.ranking:
            best[ranked.scored.method].append((at, ranked.scored))
    for method in [method for method in results.methods if method in list(best)[:MOST_NAMED]]:
        marks = {"marker": marker_of(results, method), "label": method_label(results, method)}
        yield (
            method,
            [at for at, _ in best[method]],
            line_of(results, method) | marks,
            [s for _, s in best[method]],
        )
    names, _, levels = zip(
        *(case.noise.removesuffix(")").partition("(") for case in cases), strict=True
    )
    labels = levels if len(set(names)) == 1 else [case.noise for case in cases]
    ax.set_xticks(
        range(len(cases)),
        [with_symbols(as_text(label)).replace(", ", "\n") for label in labels],
    )
    ax.set_xlabel(f"Noise: {as_text(names[0])}" if len(set(names)) == 1 else "Noise")
    ax.margins(x=0.1)
    ax.legend()
