"""The report's section on each experiment."""

from collections import defaultdict
from dataclasses import dataclass, field

from phibench.analysis.cases import Case, cases_of
from phibench.report.content.figures import Panel, details, learning, overviews, under_noise
from phibench.report.content.tables import (
    Table,
    bounds_table,
    comparison_table,
    neural_table,
    summary_table,
)
from phibench.report.content.wording import counted
from phibench.store.results import Results
from phibench.store.stored_run import slug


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
    for case in (*cases_of(results), *cases_of(results, "neural")):
        experiments[case.experiment].append(case)
    anchors: set[str] = set()
    for experiment, cases in experiments.items():
        anchor = slug(experiment)
        while anchor in anchors:
            anchor += f"-{len(anchors)}"
        anchors.add(anchor)
        focus = results.report_options.get("focus")
        if cases[0].runs[0].kind == "neural":
            tables, planned = [neural_table(f"{anchor}_summary", cases)], [*learning(cases)]
        else:
            tables = [
                summary_table(f"{anchor}_summary", cases),
                comparison_table(f"{anchor}_comparison", cases, focus),
                bounds_table(f"{anchor}_bounds", cases),
            ]
            planned = [*overviews(cases, focus), *under_noise(cases), *details(cases[0])]
        figures = [
            FigurePlan(f"{anchor}_{name}", caption, panels, results.only(r.run_id for r in runs))
            for name, caption, panels, runs in planned
        ]
        filled = [table for table in tables if table.rows]
        sections.append(Section(experiment, anchor, _description(cases), figures, filled))
    return sections


def _description(cases: list[Case]) -> str:
    runs = [run for case in cases for run in case.runs]
    envs = ", ".join(dict.fromkeys(run.env for run in runs))
    counts = [counted(len({run.seed for run in runs}), "seed"), counted(len(runs), "run")]
    settings = [counted(len(cases), "setting")] * (len(cases) > 1)
    return f"Environment {envs}: {', '.join([*settings, *counts])}."
