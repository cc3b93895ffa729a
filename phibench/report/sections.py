"""What the report shows of each experiment. It follows from what the experiment contains."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from phibench.report.cases import Case, RunRow, Series, cases_of
from phibench.report.comparison import contrasts_of, step_grid
from phibench.report.tables import Table, bounds_table, comparison_table, summary_table
from phibench.report.wording import counted
from phibench.store.record import slug
from phibench.store.results import Results

MOST_SETTINGS = 12  # panels of a figure
MOST_DETAILED = 4  # methods that get a column of their own
FEWEST_FOR_SCATTER = 10  # runs
FEWEST_FOR_INTERVALS = 6  # MDPs


@dataclass(frozen=True)
class Panel:
    plot: str  # the name of a function in `plots`
    arguments: dict[str, Any]
    title: str | Series = ""


@dataclass(frozen=True)
class FigurePlan:
    name: str  # of its files
    caption: str
    panels: list[list[Panel]]  # by row
    results: Results  # no more than it needs, since it travels to a worker


@dataclass(frozen=True)
class Section:
    title: str
    anchor: str
    description: str
    figures: list[FigurePlan] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def sections_of(results: Results) -> list[Section]:
    experiments, sections = defaultdict(list), []
    for case in cases_of(results):
        experiments[case.experiment].append(case)
    anchors: set[str] = set()
    for experiment, cases in experiments.items():
        anchor = slug(experiment)
        while anchor in anchors:
            anchor += f"-{len(anchors)}"
        anchors.add(anchor)
        focus = results.report_options.get("focus")
        tables = [
            summary_table(f"{anchor}_summary", cases),
            comparison_table(f"{anchor}_comparison", cases, focus),
            bounds_table(f"{anchor}_bounds", cases),
        ]
        figures = [
            FigurePlan(f"{anchor}_{name}", caption, panels, results.only(r.run_id for r in runs))
            for name, caption, panels, runs in (*_overviews(cases, focus), *_details(cases[0]))
        ]
        filled = [table for table in tables if table.rows]
        sections.append(Section(experiment, anchor, _description(cases), figures, filled))
    return sections


_Figure = tuple[str, str, list[list[Panel]], list[RunRow]]


def _description(cases: list[Case]) -> str:
    runs = [run for case in cases for run in case.runs]
    envs = ", ".join(dict.fromkeys(run.env for run in runs))
    counts = [counted(len({run.seed for run in runs}), "seed"), counted(len(runs), "run")]
    settings = [counted(len(cases), "setting")] * (len(cases) > 1)
    return f"Environment {envs}: {', '.join([*settings, *counts])}."


def _overviews(all_cases: list[Case], focus: str | None) -> Iterator[_Figure]:
    """The figures of all methods and seeds."""
    cases, every_run = all_cases[:MOST_SETTINGS], [r for case in all_cases for r in case.runs]
    runs = [run for case in cases for run in case.runs]
    if not any(run.mdp for run in runs):
        return
    left_out = f" The first {len(cases)} of {len(all_cases)} settings." * (cases != all_cases)

    def per_setting(plot: str, **arguments: Any) -> list[list[Panel]]:
        panels = [Panel(plot, {"setting": c.setting, **arguments}, c.setting) for c in cases]
        across = 2 if len(panels) == 4 else 3
        return [panels[start : start + across] for start in range(0, len(panels), across)]

    band = " The median over seeds, between the quartiles." * (
        len(runs) > len(cases) * len(cases[0].series)
    )
    cross = " A cross ends a method that did not finish." * any(
        s.finished < len(s.runs) for c in cases for s in c.series
    )
    yield (
        "gap",
        f"The gap to the optimal value.{band}{cross}{left_out}",
        per_setting("plot_gap"),
        runs,
    )
    if any(run.loglog_slope_predicted < 0 for run in runs):
        caption = "The gap on logarithmic axes, where a sublinear method is a straight line."
        yield "gap_loglog", caption + left_out, per_setting("plot_gap", log_steps=True), runs
    if any(len(step_grid(steps)) > 1 for steps in cases[0].by_method.values()):
        caption = "Sensitivity to the step size. Crosses at the top: most runs did not finish."
        yield "sensitivity", caption + left_out, per_setting("plot_sensitivity"), runs
    contrasts = contrasts_of(cases[0], focus)
    if views := list(
        dict.fromkeys(c.view for c in contrasts if len(c.pairs) >= FEWEST_FOR_INTERVALS)
    ):
        caption = (
            f"Paired comparisons on {cases[0].name}: the median ratio and its interval; left is "
            "better. Arrows: unfinished runs. Hollow marks: a best step at the edge of its grid."
        )
        panels = [Panel("plot_comparison", {"view": view, "reference": focus}) for view in views]
        yield "comparison", caption, [panels], cases[0].runs
    if (
        len({run.log_rate_predicted for run in every_run if run.log_rate_predicted < 0})
        >= FEWEST_FOR_SCATTER
    ):
        caption = (
            "Measured against predicted rate. Hollow marks: runs that ended too early to tell."
        )
        yield "rates", caption, [[Panel("plot_rates", {})]], every_run


def _details(case: Case) -> Iterator[_Figure]:
    """The figures with a column for each leading method, from its first seed."""
    firsts = [(s, run) for s in case.leading(MOST_DETAILED) if (run := s.runs[0]).mdp]
    if not firsts:
        return
    source = f" {case.name}, seed {firsts[0][1].seed}."

    def columns(name: str, caption: str, plots: list[str], chosen: list) -> Iterator[_Figure]:
        panels = [
            [Panel(plot, {"run_id": run.run_id}, "" if row else series) for series, run in chosen]
            for row, plot in enumerate(plots)
        ]
        if chosen:
            yield name, caption + source, panels, [run for _, run in chosen]

    moved = [(series, run) for series, run in firsts if run.steps > 1]
    yield from columns(
        "rate",
        "Top: the gap, with the predicted rate (black). Bottom: the log of the gap's ratio over one "
        "step, divided by its predicted limit.",
        ["plot_rate_line", "plot_ratio"],
        [(s, run) for s, run in moved if run.log_rate_predicted < 0 and run.log10_gap > -1e300],
    )
    yield from columns(
        "policy",
        "Top: the distance to the last policy. Bottom: that policy.",
        ["plot_policy_distance", "plot_policy"],
        firsts,
    )
    yield from columns(
        "ties",
        "The probabilities of tied optimal actions, in up to six states.",
        ["plot_tied_paths"],
        [(series, run) for series, run in moved if run.tied_states],
    )
    yield from columns(
        "bounds",
        "The paper's bounds (black) against what happened. Top: the error. Bottom: the share of it "
        "that one step removes, and the least that is promised.",
        ["plot_bounds", "plot_contraction"],
        [(s, run) for s, run in moved if run.log10_least_d == run.log10_least_d],
    )
