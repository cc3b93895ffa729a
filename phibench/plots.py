"""Every plot of the report, for figures of your own. Each takes `ax=` and returns the axes."""

from contextlib import AbstractContextManager
from typing import Any

from phibench.report.plots.bounds import plot_bounds, plot_contraction
from phibench.report.plots.curves import plot_gap
from phibench.report.plots.learning import plot_final_returns, plot_learning
from phibench.report.plots.noise import plot_commitment, plot_noise
from phibench.report.plots.policies import plot_policy, plot_policy_distance, plot_tied_paths
from phibench.report.plots.profile import plot_profile
from phibench.report.plots.rates import plot_rate_line, plot_rates, plot_ratio
from phibench.report.plots.steps import plot_comparison, plot_sensitivity
from phibench.report.plots.style import styled
from phibench.suite.schema import ReportTable, validated

__all__ = [
    "plot_bounds",
    "plot_commitment",
    "plot_comparison",
    "plot_contraction",
    "plot_final_returns",
    "plot_gap",
    "plot_learning",
    "plot_noise",
    "plot_policy",
    "plot_policy_distance",
    "plot_profile",
    "plot_rate_line",
    "plot_rates",
    "plot_ratio",
    "plot_sensitivity",
    "plot_tied_paths",
    "report_style",
]


def report_style(**options: Any) -> AbstractContextManager[None]:
    """Inside this context, figures have the report's look. `options` are those of [report]."""
    return styled(validated(ReportTable, options))
