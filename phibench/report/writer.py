"""Writing a report into a folder."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from phibench.model.errors import unknown
from phibench.report.content.sections import FigurePlan, sections_of
from phibench.report.content.verdicts import verdict_table
from phibench.report.render.latex import as_latex
from phibench.report.render.page import page
from phibench.store.folder import Folder
from phibench.store.results import Results
from phibench.suite.schema import ReportTable

PAGE = "index.html"
SUFFIXES = "png", "pdf", "svg", "csv"

# Applies a function to tasks, perhaps in other processes, and gives each task with its result.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[tuple[Any, Any]]]


def draw_report(folder: Folder, results: Results, mapper: Mapper) -> None:
    """The folder must be locked. It ends up with this report's files and no earlier ones."""
    options = ReportTable(**results.report_options)
    results = shown(results)
    sections, verdicts = sections_of(results), verdict_table(results)
    plans = [plan for section in sections for plan in section.figures]
    tables = [table for section in sections for table in section.tables]
    texts = {
        f"tables/{table.name}.tex": as_latex(table) for table in (*tables, verdicts) if table.rows
    }
    figures = {f"figures/{plan.name}.{suffix}" for plan in plans for suffix in SUFFIXES}
    folder.replace_report({PAGE, *texts, *figures})
    images = {}
    for plan, files in mapper(partial(_render, options), plans):
        if isinstance(files, Exception):
            raise files
        images[plan.name] = files["png"]
        for suffix, content in files.items():
            folder.write(f"figures/{plan.name}.{suffix}", content)
    for name, text in (texts | {PAGE: page(results, sections, verdicts, images)}).items():
        folder.write(name, text.encode())


def shown(results: Results) -> Results:
    """The runs of the methods that the report's options ask for."""
    wanted = results.report_options.get("methods")
    for label in filter(None, [*(wanted or ()), results.report_options.get("focus")]):
        if label not in results.methods:
            raise unknown("method", label, results.methods)
    return results.select(method=wanted) if wanted else results


def _render(options: ReportTable, plan: FigurePlan) -> dict[str, bytes]:
    from phibench.report.render.drawing import render  # only a process that draws pays for seaborn

    return render(options, plan)
