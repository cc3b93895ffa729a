"""The paper's bounds against what happened."""

import numpy as np
from matplotlib.axes import Axes

from phibench.report.plots.axes import (
    SUP_GAP,
    axes_or_new,
    in_powers,
    in_steps,
    log10_or_nan,
    note_data,
)
from phibench.report.plots.style import THEORY, line_of
from phibench.store.results import Results


def plot_bounds(results: Results, run_id: str, ax: Axes | None = None) -> Axes:
    """‖V* − V^k‖∞ under the local bound of Theorem 3.2 and the global one of Theorem 3.6."""
    ax, outcome = axes_or_new(ax), results.outcome(run_id)
    step, error = outcome.trace["step"], outcome.trace["log10_sup_gap"]
    local, overall = outcome.arrays.get("bounds", np.full((2, len(step)), np.nan))
    ax.plot(step, error, **line_of(results, results.row(run_id)["method"]))
    if "bounds" in outcome.arrays:
        ax.plot(step, local, label="Theorem 3.2", **THEORY)
        ax.plot(step, overall, label="Theorem 3.6", dashes=(6, 3), **THEORY)
    note_data(
        ax, run_id=run_id, step=step, log10_sup_gap=error, local_bound=local, global_bound=overall
    )
    ax.set_ylabel(SUP_GAP)
    in_powers(ax.yaxis)
    in_steps(ax)
    return ax


def plot_contraction(results: Results, run_id: str, ax: Axes | None = None) -> Axes:
    """The share of ‖V* − V^k‖∞ that a step removes, above the least that Theorem 3.5 promises."""
    ax, arrays = axes_or_new(ax), results.outcome(run_id).arrays
    step, *log_factors = arrays.get("contraction", np.empty((3, 0)))
    achieved, promised = (log10_or_nan(-np.expm1(log_factor)) for log_factor in log_factors)
    x = np.log10(step + 1)
    ax.plot(x, achieved, **line_of(results, results.row(run_id)["method"]))
    ax.plot(x, promised, label="Theorem 3.5", dashes=(1.5, 1.5), **THEORY)
    note_data(ax, run_id=run_id, step=step, log10_share=achieved, log10_promised_share=promised)
    ax.set_ylabel("Share removed")
    in_powers(ax.yaxis)
    in_steps(ax, logarithmic=True)
    ax.set_xlabel("Iteration $k + 1$")
    return ax
