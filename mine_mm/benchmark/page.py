"""A suite's results as one HTML page that needs no other file."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2
import matplotlib

from mine_mm.data.records import printable
from mine_mm.imaging.draw import literal_text

from . import plots
from .table import Outcome, Table


def write_page(file: Path, table: Table, outcomes: Sequence[Outcome], conditions: Sequence[str], metric: str) -> None:
    """The plots are also left beside it, as PNG files."""
    drawn = {}
    with matplotlib.rc_context(literal_text()):
        for name, figure in dict(
            robustness=plots.accuracy_by_level(outcomes, conditions, metric),
            pr_curves=plots.precision_and_recall(outcomes, conditions[0]),
            accuracy_latency=plots.accuracy_and_latency(outcomes, conditions[0], metric),
        ).items():
            (picture := file.with_name(f'{name}.png')).unlink(missing_ok=True)  # an earlier run's
            if figure:
                figure.savefig(picture, dpi=110)
                drawn[name.replace('_', ' ')] = base64.b64encode(picture.read_bytes()).decode()

    strips: dict[tuple[int, str], list[tuple[str, str]]] = {}
    for condition in conditions:
        for outcome in outcomes:
            for place, (name, jpeg) in enumerate(outcome.first(condition).get('pictures', ())):
                caption = ', '.join(filter(None, [outcome.name, condition]))
                strips.setdefault((place, name), []).append((printable(caption), jpeg))
    template = jinja2.Template(Path(__file__).with_suffix('.html').read_text('utf-8'), autoescape=True)
    file.write_text(template.render(table=table, plots=drawn, strips=strips), encoding='utf-8')
