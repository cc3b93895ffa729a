"""The one page: self-contained, so that it works offline and can be sent as it is."""

import base64
import math

from jinja2 import Environment, PackageLoader, StrictUndefined

from phibench.report.content.cells import Cell, Number, Table
from phibench.report.content.findings import findings_of
from phibench.report.content.sections import Section
from phibench.report.content.verdicts import reasons_table
from phibench.store.results import Results

MOST_ROWS = 400  # of a table on the page; its file has them all


def page(
    results: Results, sections: list[Section], verdicts: Table, images: dict[str, bytes]
) -> str:
    environment = Environment(
        loader=PackageLoader("phibench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["sort_key"] = _sort_key
    return environment.get_template("page.html").render(
        results=results,
        findings=findings_of(results),
        sections=sections,
        verdicts=verdicts,
        reasons=reasons_table(results, MOST_ROWS),
        images={name: base64.b64encode(png).decode() for name, png in images.items()},
        most_rows=MOST_ROWS,
    )


def _sort_key(cell: Cell) -> str:
    """As JavaScript's Number() reads it."""
    if not isinstance(cell, Number) or math.isnan(cell.value):
        return "Infinity"
    return str(float(cell.value)).replace("inf", "Infinity")
