"""The comparison as a table in the terminal."""

from collections.abc import Sequence
from typing import IO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hfsum.reports.comparison import HEADINGS, Cell, Result, notes, rows

_LEAST_WIDTH = 72
"""Columns that hold every figure and a name. A narrower terminal wraps the lines itself."""


def print_table(results: Sequence[Result], file: IO[str] | None = None) -> None:
    """Print each system's scores above their intervals, to standard output by default."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("System", overflow="fold")
    for heading in HEADINGS.values():
        table.add_column(heading, no_wrap=True)
    for name, cells in rows(results):
        table.add_row(Text(name), *map(_figures, cells))

    console = Console(file=file)
    console.width = max(console.width, _LEAST_WIDTH)
    console.print(table)
    console.print(Text("\n".join(["", *notes(results)]), style="dim"))


def _figures(cell: Cell) -> Text:
    score = Text(cell.score + cell.mark, style="bold" if cell.best else "")
    return Text.assemble(score, "\n", (cell.interval, "dim"))
