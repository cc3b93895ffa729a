"""Measured against predicted rates."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from phibench.kinds import TABULAR
from phibench.report.content.figures import MOST_NAMED
from phibench.report.plots.axes import (
    GAP,
    axes_or_new,
    in_powers,
    in_steps,
    log10_or_nan,
    note_data,
)
from phibench.report.plots.style import THEORY, line_of, marker_of, method_label
from phibench.store.results import Results


def plot_rate_line(results: Results, run_id: str, ax: Axes | None = None) -> Axes:
    """One run's gap, and the predicted slope through its end: the paper's Figure 3."""
    ax, run, trace = axes_or_new(ax), results.row(run_id), results.trace(run_id)
    step, gap = trace["step"], trace["log10_gap"]
    line = gap[-1] + (step - step[-1]) * run["log_rate_predicted"] / np.log(10)
    ax.plot(step, gap, **line_of(results, run["method"], linewidth=2.2))
    ax.plot(step, line, label="Predicted rate", **THEORY)
    note_data(ax, run_id=run_id, step=step, log10_gap=gap, predicted_log10_gap=line)
    ax.set_ylabel(GAP)
    in_powers(ax.yaxis)
    in_steps(ax)
    return ax


def plot_ratio(results: Results, run_id: str, ax: Axes | None = None) -> Axes:
    """The log of the gap's ratio over one step, divided by the predicted one: it closes on 1."""
    ax, run, trace = axes_or_new(ax), results.row(run_id), results.trace(run_id)
    step, quotient = trace["step"][1:], trace["log_rate"][1:] / run["log_rate_predicted"]
    ax.plot(
        np.log10(step),
        log10_or_nan(quotient),
        **line_of(results, run["method"], linewidth=2.2),
    )
    ax.axhline(0, **THEORY)
    note_data(ax, run_id=run_id, step=step, measured_over_predicted=quotient)
    ax.set_ylabel("Log-ratio / predicted")
    in_powers(ax.yaxis)
    in_steps(ax, logarithmic=True)
    return ax


def plot_rates(results: Results, ax: Axes | None = None, **where: Any) -> Axes:
    """Each run's last log-rate against the predicted one. Hollow marks are unsettled runs."""
    results, ax = results.select(**where), axes_or_new(ax)
    checks = results.checks[results.checks.check.isin(["exact_rate", "own_prediction"])]
    unsettled = set(checks.run_id[checks.verdict == "inconclusive"])
    runs = [
        run
        for case in TABULAR.cases(results)
        for run in case.runs
        if run.log_rate_predicted < 0 and not run.has_failed
    ]
    methods = list(dict.fromkeys(run.method for run in runs))
    for method in methods:
        own = [run for run in runs if run.method == method]
        rates = np.array([(run.log_rate_predicted, run.log_rate_measured) for run in own]).T
        colour, marker = line_of(results, method)["color"], marker_of(results, method)
        faces = ["none" if run.run_id in unsettled else colour for run in own]
        ax.scatter(
            log10_or_nan(-rates[0]),
            log10_or_nan(-rates[1]),
            s=14,
            marker=marker,
            facecolors=faces,
            edgecolors=colour,
            linewidths=0.6,
        )
        if len(methods) <= MOST_NAMED:
            ax.plot([], [], marker, color=colour, label=method_label(results, method))
        note_data(ax, run_id=[run.run_id for run in own], predicted=rates[0], measured=rates[1])
    middle = float(np.mean(ax.get_xlim()))
    ax.axline((middle, middle), slope=1, label="Equality", **THEORY)
    ax.set(xlabel=r"Predicted $-\log\rho$", ylabel=r"Measured $-\log\rho$")
    in_powers(ax.xaxis)
    in_powers(ax.yaxis)
    ax.legend(loc="upper left")
    return ax
