"""A suite's plots. Each is None where there is nothing to show."""

import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mine_mm.data.records import printable

from .table import Outcome, levels_of

MARKERS = 'osD^vP*X'


def _style(place: int) -> dict[str, Any]:
    return dict(color=f'C{place % 10}', marker=MARKERS[place % len(MARKERS)])


def _finished(figure: Figure, lines: dict[str, Any]) -> Figure | None:
    if not lines:
        return None
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    figure.legend(lines.values(), [f' {printable(name)[:60]}' for name in lines], loc='outside right upper')
    return figure


def precision_and_recall(outcomes: Sequence[Outcome], condition: str) -> Figure | None:
    figure, lines = Figure(figsize=(7.5, 4), layout='constrained'), {}
    axes = figure.subplots()
    axes.set(xlabel='recall', ylabel='precision', xlim=(0, 1), ylim=(0, 1.02), title='At IoU 0.5, over the classes')
    for place, outcome in enumerate(outcomes):
        if curve := outcome.first(condition).get('curve'):
            (lines[outcome.name],) = axes.plot(
                np.linspace(0, 1, len(curve)), curve, markevery=(place % 20, 20), **_style(place)
            )
    return _finished(figure, lines)


def accuracy_and_latency(outcomes: Sequence[Outcome], condition: str, metric: str) -> Figure | None:
    figure, lines = Figure(figsize=(7.5, 4), layout='constrained'), {}
    axes = figure.subplots()
    axes.set(xlabel='latency (ms)', ylabel=metric, title='Accuracy against latency')
    for place, outcome in enumerate(outcomes):
        if (values := outcome.values(condition, metric)) and 'latency' in outcome.cost:
            (lines[outcome.name],) = axes.plot(
                outcome.cost['latency'], statistics.fmean(values), ls='', ms=8, **_style(place)
            )
    axes.set_xlim(left=0)
    return _finished(figure, lines)


def accuracy_by_level(outcomes: Sequence[Outcome], conditions: Sequence[str], metric: str) -> Figure | None:
    """A panel for each kind. Level 0 is the first condition."""
    if not (kinds := levels_of(conditions)):
        return None
    figure, lines = Figure(figsize=(11, 2.8 * (rows := -(-len(kinds) // 3))), layout='constrained'), {}
    for axes, (kind, names) in zip(figure.subplots(rows, 3, sharey=True).flat, kinds.items(), strict=False):
        levels = {0: conditions[0], **{int(level): name for level, name in names.items()}}
        axes.set(title=kind, xlabel='level', ylabel=metric, xticks=list(levels))
        for place, outcome in enumerate(outcomes):
            points = {
                level: statistics.fmean(v) for level, name in levels.items() if (v := outcome.values(name, metric))
            }
            if points:
                (lines[outcome.name],) = axes.plot(list(points), list(points.values()), **_style(place))
    return _finished(figure, lines)
