"""A test's table, on the terminal and as Markdown."""

import re
from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from mine_mm.console import say


def show_table(
    path: Path, header: list[str], rows: Sequence[tuple[str, Sequence[float | None]]], caption: str, *, digits: int = 3
) -> None:
    """Each row is a name, which stays text, and its figures."""

    def cell(value: float | None) -> str:
        return '-' if value is None else str(value) if isinstance(value, int) else f'{value:.{digits}f}'

    lines = [[name, *map(cell, values)] for name, values in rows]
    print_table(header, lines, caption)
    path.write_text(markdown_table(header, lines, caption), encoding='utf-8')


def print_table(header: Sequence[str], lines: Sequence[Sequence[str]], caption: str) -> None:
    """On a narrow terminal the titles wrap, and a figure is never cut."""
    table = Table(box=None, padding=(0, 1, 0, 0))
    for title, *cells in zip(header, *lines, strict=True):
        table.add_column(Text(title), overflow='fold', min_width=max(map(cell_len, [*title.split(), *cells])))
    for line in lines:
        table.add_row(*map(Text, line))
    say(table)
    say(caption)


def literal(text: str) -> str:
    return re.sub(r'([\\`*_<>&|\[\]~$])', r'\\\1', ' '.join(text.split()))


def markdown_table(header: Sequence[str], lines: Sequence[Sequence[str]], caption: str) -> str:
    rows = [f'| {" | ".join(map(literal, line))} |' for line in (header, ['---'] * len(header), *lines)]
    return '\n'.join([*rows, '', literal(caption), ''])
