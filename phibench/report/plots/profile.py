"""The methods across environments."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from phibench.analysis.profile import FEWEST_PROBLEMS, profiles_of
from phibench.kinds import TABULAR
from phibench.model.errors import require
from phibench.report.content.figures import MOST_NAMED
from phibench.report.content.wording import compared_in
from phibench.report.plots.axes import axes_or_new, in_powers, note_data
from phibench.report.plots.style import FAINT, line_of, method_label
from phibench.store.results import Results


def plot_profile(
    results: Results, ax: Axes | None = None, *, statistic: str | float | None = None, **where: Any
) -> Axes:
    """For each factor, the share of problems on which a method is within it of the best method."""
    results, ax = results.select(**where), axes_or_new(ax)
    profiles = profiles_of(TABULAR.cases(results, statistic))
    require(
        len(profiles) == 1,
        f"a profile needs {FEWEST_PROBLEMS} problems from two or more settings, which share two "
        f"methods and are judged alike. These results give {len(profiles)} such groups. "
        "Choose with experiment= or noise=.",
    )
    (profile,) = profiles
    every = np.concatenate(list(profile.excess.values()))
    end = 1.1 * every[np.isfinite(every)].max(initial=np.log10(2))
    for method, excess in profile.excess.items():
        x = np.union1d(excess[np.isfinite(excess)], [0, end])
        shares = [profile.share(method, log10_factor) for log10_factor in x]
        look: dict[str, Any] = {"color": FAINT, "linewidth": 0.5, "zorder": 1}
        if method in profile.ranking[:MOST_NAMED]:
            look = line_of(results, method, label=method_label(results, method))
        ax.step(x, shares, where="post", **look)
        note_data(ax, method=method, log10_factor=x, share=shares)
    ax.set_xlabel(f"Factor over the least {compared_in(profile.cases[0])}")
    ax.set(ylim=(-0.03, 1.03), ylabel="Problems")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if end > 3:
        _compress(ax, end)
    else:
        in_powers(ax.xaxis)
    ax.set_xlim(-0.01 * min(end, 1), end)
    ax.legend(loc="lower right")
    return ax


def _compress(ax: Axes, end: float) -> None:
    """On a plain log scale, one hopeless method would squeeze the close ones together."""
    ax.set_xscale("asinh", linear_width=0.5)
    labels = {0.0: "1", np.log10(2): "2", 1.0: "10"}
    base = 2 if end < 40 else 10 ** np.ceil(np.log10(end) / 6)
    exponents = base ** np.arange(1, np.log(end) / np.log(base))
    labels |= {exponent: f"$10^{{{exponent:g}}}$" for exponent in exponents}
    ax.set_xticks(list(labels), list(labels.values()))
    ax.set_xticks([], minor=True)
