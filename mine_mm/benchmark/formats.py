"""A table as Markdown, CSV and LaTeX. In each, a name stays text."""

import csv
from pathlib import Path

from tabulate import LATEX_ESCAPE_RULES, tabulate

from mine_mm.visualization.tables import markdown_table

from .table import Figure, Table

_LATEX = str.maketrans(LATEX_ESCAPE_RULES | {'±': r'$\pm$', '[': '{[}', '*': '{*}', '|': r'\textbar{}'})


def write_markdown(file: Path, table: Table) -> None:
    file.write_text(markdown_table(table.header, table.text, ' '.join(table.notes)), encoding='utf-8')


def _not_a_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(('=', '+', '-', '@')) or text.startswith(('\t', '\r')) else text


def write_csv(file: Path, table: Table) -> None:
    """Figures are plain numbers, so a spread has a column of its own. The byte order mark is for Excel."""
    columns: list[list[str]] = []
    for place, (title, *cells) in enumerate(zip(table.header, *table.lines, strict=True)):
        if not isinstance(cells[0], Figure):
            columns.append([_not_a_formula(text) for text in (title, *(line[place] for line in table.text))])
            continue
        columns.append([_not_a_formula(title), *(cell.mean for cell in cells)])
        if any(cell.spread for cell in cells):
            columns.append([_not_a_formula(f'{title} deviation'), *(cell.spread for cell in cells)])
    with file.open('w', encoding='utf-8-sig', newline='') as stream:
        csv.writer(stream).writerows(zip(*columns, strict=True))


def write_latex(file: Path, table: Table) -> None:
    header, *lines = [
        [' '.join(cell.split()).translate(_LATEX) for cell in line] for line in (table.header, *table.text)
    ]
    comments = [f'% {" ".join(note.split())}' for note in (table.title, *table.notes)]
    body = tabulate(lines, header, 'latex_raw', disable_numparse=True)
    file.write_text('\n'.join([*comments, body, '']), encoding='utf-8')
