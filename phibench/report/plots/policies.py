"""Where the policy goes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from phibench.model.arrays import Floats
from phibench.report.plots.axes import axes_or_new, in_powers, in_steps, log10_or_nan, note_data
from phibench.report.plots.style import FAINT, as_text, line_of
from phibench.store.results import Results

LOG10_FLOOR = -14  # of a distance between policies: below it is rounding
MOST_ROWS, MOST_TICKS = 200, 12
_CELLS = {".": "#ffffff", "S": "#e3eefa", "#": "#6b6b6b", "G": "#8fd3b4", "X": "#f3c6a5"}


def plot_policy_distance(results: Results, run_id: str, ax: Axes | None = None) -> Axes:
    """‖π^k − π_last‖₁, down to the floor that rounding sets: the top of the paper's Figure 2."""
    ax, trace = axes_or_new(ax), results.trace(run_id)
    step, distance = trace["step"], log10_or_nan(trace["policy_distance"])
    above = distance > LOG10_FLOOR
    line = line_of(results, results.row(run_id)["method"], marker="o" if step[-1] < 10 else "")
    ax.plot(step[above], distance[above], **line)
    ax.update_datalim([(0, distance[0]), (max(step[-1], 1), distance[0])], updatey=False)
    if (distance <= LOG10_FLOOR + 2).any():
        ax.axhspan(LOG10_FLOOR - 1.6, LOG10_FLOOR, color=FAINT, alpha=0.35, linewidth=0)
        ax.text(
            0.04,
            LOG10_FLOOR - 0.85,
            "rounding",
            transform=ax.get_yaxis_transform(),
            va="center",
            size="small",
        )
        ax.set_ylim(bottom=LOG10_FLOOR - 1.6)
    note_data(ax, run_id=run_id, step=step[above], log10_policy_distance=distance[above])
    ax.set_ylabel(r"$\Vert \pi^k - \pi^{\mathrm{last}} \Vert_1$")
    in_powers(ax.yaxis)
    in_steps(ax)
    return ax


def plot_policy(results: Results, run_id: str, ax: Axes | None = None) -> Axes:
    """The last policy: as arrows on a grid, and as a heat map elsewhere."""
    ax, policy = axes_or_new(ax), results.policy(run_id)
    colour = line_of(results, results.row(run_id)["method"])["color"]
    if grid := results.outcome(run_id).details.get("grid"):
        _arrows(ax, grid, policy.to_numpy(), colour)
    else:
        whole, policy = len(policy), policy.iloc[:MOST_ROWS, :MOST_ROWS]
        shades = sns.light_palette(colour, as_cmap=True)
        image = ax.imshow(policy, cmap=shades, vmin=0, vmax=1, aspect="auto", interpolation="none")
        bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), ticks=[0, 1])
        bar.outline.set_visible(False)  # type: ignore[operator]
        ax.set_xlabel("Action")
        ax.set_ylabel(f"State (the first {len(policy)})" if whole > len(policy) else "State")
        labels = _ticks(policy.columns, 6)
        ax.set_xticks(*labels, rotation=90 if sum(map(len, labels[1])) > 16 else 0)
        ax.set_yticks(*_ticks(policy.index, MOST_TICKS))
        ax.grid(False)
    state, action = np.nonzero(policy.to_numpy())
    labelled = {"state": policy.index[state], "action": policy.columns[action]}
    note_data(ax, run_id=run_id, **labelled, probability=policy.to_numpy()[state, action])
    return ax


def plot_tied_paths(results: Results, run_id: str, ax: Axes | None = None) -> Axes:
    """The probabilities of tied optimal actions, in a few states. Their limits depend on ϕ."""
    ax, outcome, policy = axes_or_new(ax), results.outcome(run_id), results.policy(run_id)
    step, line = (
        outcome.trace["step"],
        line_of(results, results.row(run_id)["method"], linewidth=0.9),
    )
    for (s, a), path in zip(
        outcome.arrays["tied_pairs"].astype(int), outcome.arrays["tied_paths"].T, strict=True
    ):
        ax.plot(np.log10(step + 1), path, **line)
        pair = {"state": str(policy.index[s]), "action": str(policy.columns[a])}
        note_data(ax, run_id=run_id, **pair, step=step, probability=path)
    ax.set(ylim=(0, 1.02), yticks=[0, 0.5, 1], ylabel=r"$\pi^k(a \mid s)$, tied actions")
    in_steps(ax, logarithmic=True)
    ax.set_xlabel("Iteration $k + 1$")
    return ax


def _ticks(labels: Sequence[Any], most: int) -> tuple[range, list[str]]:
    """All names where they fit, and round numbers otherwise."""
    stride = next(n for n in (1, 2, 5, 10, 20, 50) if len(labels) <= n * most)
    at = range(0, len(labels), stride)
    return at, [as_text(str(labels[i])[:20]) for i in at]


def _arrows(ax: Axes, grid: dict[str, Any], policy: Floats, colour: str) -> None:
    """One arrow for each action, as long as it is likely; a dot for staying."""
    marks = np.array([list(row) for row in grid["rows"]])
    height, width = marks.shape
    shades = ListedColormap(list(_CELLS.values()))
    codes = np.vectorize(list(_CELLS).index)(marks)
    lines = (
        {"edgecolors": "#d0d0d0", "linewidth": 0.3} if marks.size <= 1000 else {"rasterized": True}
    )
    ax.pcolormesh(
        np.arange(width + 1) - 0.5,
        np.arange(height + 1) - 0.5,
        codes,
        cmap=shades,
        vmin=0,
        vmax=len(_CELLS) - 1,
        **lines,
    )
    cells, moves = np.array(grid["cells"]), np.array(grid["moves"], dtype=float)
    is_free = ~np.isin(marks[tuple(cells.T)], ["G", "X"])
    state, action = np.nonzero((policy[: len(cells)] > 0.02) & is_free[:, None])
    length, (row, column) = np.hypot(*moves.T)[action], cells[state].T
    share, moving = policy[state, action], length > 0
    down, right = (
        moves[action][moving] * (0.16 + 0.46 * share[moving, None]) / length[moving, None]
    ).T
    # A lone arrow is centred in its cell; those that share a cell start from its middle.
    back = 0.5 * (share[moving] > 0.98)
    tails = column[moving] - back * right, row[moving] - back * down
    shape = {"width": 0.05, "headwidth": 3.6, "headlength": 3.6, "headaxislength": 3.2}
    ax.quiver(
        *tails,
        right,
        down,
        color=colour,
        angles="xy",
        scale_units="xy",
        scale=1,
        units="xy",
        rasterized=marks.size > 1000,
        **shape,
    )
    ax.scatter(column[~moving], row[~moving], s=(400 / width**2 + 1) * share[~moving], color=colour)
    if width <= 16:
        for y, x in np.argwhere(np.isin(marks, ["G", "X"])):
            ax.text(x, y, marks[y, x], ha="center", va="center_baseline", size=min(9, 70 / width))
    ax.set(xlim=(-0.55, width - 0.45), ylim=(height - 0.45, -0.55), aspect="equal")
    ax.set_axis_off()
