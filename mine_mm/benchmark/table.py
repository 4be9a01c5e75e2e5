"""The results of a suite, laid out as a table of text."""

import dataclasses
import re
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from mine_mm.data.records import printable

MOST_CLASS_COLUMNS = 8
COSTS = {
    'parameters': ('parameters (M)', '.3g'),
    'flops': ('GFLOPs', '.3g'),
    'latency': ('latency (ms)', '.1f'),
    'memory': ('peak memory (MB)', '.0f'),
    'gpu_memory': ('peak GPU memory (MB)', '.0f'),
}
_LEVELLED = re.compile(r'(.+) (\d)')


@dataclasses.dataclass
class Outcome:
    """A row's `scores` under each condition, one for each seed that gave other weights."""

    name: str
    scores: dict[str, list[dict[str, Any]]] = dataclasses.field(default_factory=dict)
    cost: dict[str, float] = dataclasses.field(default_factory=dict)
    failure: str | None = None

    def values(self, condition: str, metric: str) -> list[float]:
        runs = ({**run.get('metrics', {}), **run.get('classes', {})} for run in self.scores.get(condition, ()))
        return [run[metric] for run in runs if metric in run]

    def first(self, condition: str) -> dict[str, Any]:
        return next(iter(self.scores.get(condition, ())), {})


@dataclasses.dataclass(frozen=True)
class Figure:
    """A mean, with its sample deviation where there were several seeds."""

    values: Sequence[float]
    form: str

    @property
    def mean(self) -> str:
        return format(statistics.fmean(self.values), self.form) if self.values else ''

    @property
    def spread(self) -> str:
        is_finite = all(abs(value) < float('inf') for value in self.values)
        return format(statistics.stdev(self.values), self.form) if len(self.values) > 1 and is_finite else ''

    def __str__(self) -> str:
        return f'{self.mean} ± {self.spread}' if self.spread else self.mean or '-'


@dataclasses.dataclass
class Table:
    title: str
    header: list[str]
    lines: list[list[str | Figure]]
    notes: list[str]

    @property
    def text(self) -> list[list[str]]:
        return [[printable(cell) for cell in line] for line in self.lines]


def _accuracy(outcome: Outcome, condition: str, metric: str) -> Figure:
    in_tens = metric in ('PSNR', 'NIQE', 'BRISQUE', 'mIoU', 'accuracy', 'mPA') or metric.startswith('IoU ')
    return Figure(outcome.values(condition, metric), '.2f' if in_tens else '.3f')


def levels_of(conditions: Iterable[str]) -> dict[str, dict[str, str]]:
    """Conditions that are named as `dust 3`, by their kind and their level."""
    kinds: dict[str, dict[str, str]] = {}
    for match in filter(None, map(_LEVELLED.fullmatch, conditions)):
        kinds.setdefault(match[1], {})[match[2]] = match[0]
    return kinds


def _by_level(outcomes: Sequence[Outcome], conditions: Sequence[str], metric: str) -> tuple[list[str], list[list]]:
    kinds = levels_of(conditions)
    plain = [name for name in conditions if not _LEVELLED.fullmatch(name)]
    levels = sorted({level for kind in kinds.values() for level in kind})
    lines = [
        [
            _title(outcome),
            kind,
            *(_accuracy(outcome, name, metric) for name in [*plain, *(names.get(n, '') for n in levels)]),
        ]
        for outcome in outcomes
        for kind, names in kinds.items()
    ]
    return ['method', metric, *plain, *(f'level {level}' for level in levels)], lines


def _by_metric(
    outcomes: Sequence[Outcome], conditions: Sequence[str], metrics: Sequence[str]
) -> tuple[list[str], list[list]]:
    classes = list(dict.fromkeys(name for each in outcomes for name in each.first(conditions[0]).get('classes', ())))
    if len(conditions) == 1 and 1 < len(classes) <= MOST_CLASS_COLUMNS:
        metrics = [*metrics, *classes]
    columns = [
        (c, metric) for c in conditions for metric in metrics if any(each.values(c, metric) for each in outcomes)
    ]
    costs = {key: column for key, column in COSTS.items() if any(key in each.cost for each in outcomes)}
    header = [f'{condition} {metric}' if condition and len(conditions) > 1 else metric for condition, metric in columns]
    lines = [
        [
            _title(each),
            *(_accuracy(each, *column) for column in columns),
            *(Figure([each.cost[key]] if key in each.cost else [], form) for key, (_, form) in costs.items()),
        ]
        for each in outcomes
    ]
    return ['method', *header, *(title for title, _ in costs.values())], lines


def _title(outcome: Outcome) -> str:
    return f'{outcome.name} (failed)' if outcome.failure else outcome.name


def lay_out(
    title: str, outcomes: Sequence[Outcome], conditions: Sequence[str], metrics: Sequence[str], notes: list[str]
) -> Table:
    """Conditions with levels get a line for each kind, and the first metric alone."""
    header, lines = (
        _by_level(outcomes, conditions, metrics[0])
        if levels_of(conditions)
        else _by_metric(outcomes, conditions, metrics)
    )
    for outcome in outcomes:
        if outcome.failure:
            notes = [*notes, f'{outcome.name} failed: {" ".join(outcome.failure.split())[:600]}']
        if seen := max(outcome.first(name).get('trained_on', 0) for name in conditions):
            notes = [*notes, f'{outcome.name} trained on {seen} of the scored images, so its scores are too high.']
    return Table(printable(title), list(map(printable, header)), lines, list(map(printable, notes)))
