"""Output in which users' text is never taken for markup."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table


def console() -> Console:
    """A pipe or a file gets whole lines, however long."""
    width = None if sys.stdout.isatty() else 400
    return Console(markup=False, highlight=False, emoji=False, width=width)


def say(text: str, style: str = "") -> None:
    console().print(text, style=style, soft_wrap=True)


def show_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[str] = ()
) -> None:
    table, right = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True), set(right)
    for column in columns:
        table.add_column(column, justify="right" if column in right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    console().print(table)
