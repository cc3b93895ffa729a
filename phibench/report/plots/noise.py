"""What noise in the advantages does."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from phibench.analysis.cases import MOST_NAMED, Series, cases_of
from phibench.model.errors import require
from phibench.report.plots.axes import GAP, axes_or_new, in_powers, note_data
from phibench.report.plots.style import as_text, line_of, marker_of, method_label, with_symbols
from phibench.store.results import Results


def plot_noise(results: Results, ax: Axes | None = None, **where: Any) -> Axes:
    """The last gap against the noise level: median and quartiles, at each method's best step."""
    results, ax = results.select(**where), axes_or_new(ax)
    for method, at, line, best in _by_level(results, ax):
        gaps = (
            [np.nan_to_num(run.log10_gap, nan=np.inf, neginf=-np.inf) for run in s.runs]
            for s in best
        )
        low, median, high = np.array(
            [np.quantile(g, [0.25, 0.5, 0.75], method="nearest") for g in gaps]
        ).T
        ax.plot(at, median, **line)
        ax.fill_between(at, low, high, color=line["color"], alpha=0.1, linewidth=0)
        noise = [series.runs[0].noise for series in best]
        note_data(
            ax,
            method=method,
            noise=noise,
            lower_quartile=low,
            log10_gap=median,
            upper_quartile=high,
        )
    ax.set_ylabel(f"Last {GAP}")
    in_powers(ax.yaxis)
    return ax


def plot_commitment(results: Results, ax: Axes | None = None, **where: Any) -> Axes:
    """The share of runs that end committed to a wrong action, at each method's best step."""
    results, ax = results.select(**where), axes_or_new(ax)
    for method, at, line, best in _by_level(results, ax):
        shares = [series.wrong_share for series in best]
        ax.plot(at, shares, clip_on=False, **line)
        note_data(ax, method=method, noise=[s.runs[0].noise for s in best], committed=shares)
    ax.set(ylim=(-0.03, 1.03), ylabel="Committed wrongly")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _by_level(
    results: Results, ax: Axes
) -> Iterator[tuple[str, list[int], dict[str, Any], list[Series]]]:
    """For each method: its places on the axis of levels, its line, and its best series there."""
    cases = [case for case in cases_of(results) if case.noise]
    places = {(case.experiment, case.setting) for case in cases}
    require(len(places) == 1, "this plot shows one experiment and setting, with an estimator.")
    best = defaultdict(list)
    for at, case in enumerate(cases):
        for series in case.ranking:
            best[series.method].append((at, series))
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
