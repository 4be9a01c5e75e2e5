"""A test's table, on the terminal and as Markdown."""

import re
from collections.abc import Sequence
from pathlib import Path

from rich.table import Table
from rich.text import Text

from .console import say


def show_table(
    path: Path, header: list[str], rows: Sequence[tuple[str, Sequence[float | None]]], caption: str, *, digits: int = 3
) -> None:
    """Each row is a name, which stays text, and its figures."""

    def cell(value: float | None) -> str:
        return '-' if value is None else str(value) if isinstance(value, int) else f'{value:.{digits}f}'

    lines = [[name, *map(cell, values)] for name, values in rows]
    table = Table(*header, box=None, padding=(0, 1, 0, 0))
    for line in lines:
        table.add_row(*map(Text, line))
    say(table)
    say(caption)
    literal = [[re.sub(r'([\\`*_<>&|\[\]~$])', r'\\\1', ' '.join(name.split())), *cells] for name, *cells in lines]
    markdown = [f'| {" | ".join(line)} |' for line in (header, ['---'] * len(header), *literal)]
    path.write_text('\n'.join([*markdown, '', caption, '']), encoding='utf-8')
