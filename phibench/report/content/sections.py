"""The report's sections: one for each experiment, and the views across them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from phibench.analysis.cases import Case
from phibench.analysis.profile import profiles_of
from phibench.kinds import KINDS, Kind
from phibench.report.content.cells import Table
from phibench.report.content.figures import Panel, Planned, across_environments
from phibench.report.content.tables import profile_table
from phibench.report.content.wording import compared_in, counted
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


class _Draft(NamedTuple):
    """A section whose files are not named yet."""

    title: str
    description: str
    figures: Iterable[Planned]
    tables: list[Table]


def sections_of(results: Results) -> list[Section]:
    focus = results.report_options.get("focus")
    drafts = (d for kind in KINDS.values() for d in _drafts(kind, kind.cases(results), focus))
    sections: dict[str, Section] = {}
    for draft in drafts:
        anchor = slug(draft.title)
        while anchor in sections:
            anchor += f"-{len(sections)}"
        figures = [
            FigurePlan(f"{anchor}_{name}", caption, panels, results.only(r.run_id for r in runs))
            for name, caption, panels, runs in draft.figures
        ]
        tables = [replace(t, name=f"{anchor}_{t.name}") for t in draft.tables if t.rows]
        sections[anchor] = Section(draft.title, anchor, draft.description, figures, tables)
    return list(sections.values())


def _drafts(kind: Kind, cases: list[Case], focus: str | None) -> Iterator[_Draft]:
    experiments = defaultdict(list)
    for case in cases:
        experiments[case.experiment].append(case)
    for name, own in experiments.items():
        tables = [kind.summary(own), *kind.tables(own, focus)]
        yield _Draft(name, _description(own), kind.figures(own, focus), tables)
    for profile in profiles_of(cases) if kind.has_profile else ():
        title = "Across noise levels" if profile.cases[0].noise else "Across environments"
        names = "; ".join(case.name for case in profile.cases)
        description = f"The {compared_in(profile.cases[0])} on {names}."
        yield _Draft(title, description, [across_environments(profile)], [profile_table(profile)])


def _description(cases: list[Case]) -> str:
    runs = [run for case in cases for run in case.runs]
    envs = ", ".join(dict.fromkeys(run.env for run in runs))
    counts = [counted(len({run.seed for run in runs}), "seed"), counted(len(runs), "run")]
    if len(cases) > 1:
        counts.insert(0, counted(len(cases), "setting"))
    return f"Environment {envs}: {', '.join(counts)}."
