"""Precision-recall curves and the confusion matrix."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from mine_mm.imaging.draw import literal_text

MOST_NAMED_CLASSES = 30


def plot_precision_recall(path: Path, curves: Mapping[str, Sequence[np.ndarray]]) -> None:
    """`curves` gives the recalls and the precisions under each label of the legend."""
    with matplotlib.rc_context(literal_text()):
        figure = Figure(figsize=(6.5, 4.5), layout='constrained')
        axes = figure.subplots()
        lines = [axes.plot(*curve)[0] for curve in curves.values()]
        axes.set(xlabel='recall', ylabel='precision', xlim=(0, 1), ylim=(0, 1.02), title='At IoU 0.5')
        axes.grid(alpha=0.3)
        if len(curves) <= MOST_NAMED_CLASSES:
            figure.legend(lines, [f' {label}' for label in curves], loc='outside right upper')
        figure.savefig(path, dpi=110)


def plot_confusion(path: Path, pairs: Sequence[tuple[int, ...]], names: Sequence[str]) -> None:
    """`pairs` are (true label, label found), where `len(names)` is the background."""
    ticks = [*names, '(nothing)']
    counts = np.zeros((len(ticks), len(ticks)), int)
    np.add.at(counts, tuple(np.array(pairs, int).reshape(-1, 2).T), 1)
    shares = counts / counts.sum(1, keepdims=True).clip(min=1)
    side = 3 + 0.4 * min(len(ticks), MOST_NAMED_CLASSES)
    with matplotlib.rc_context(literal_text()):
        figure = Figure(figsize=(side, side), layout='constrained')
        axes = figure.subplots()
        axes.imshow(shares, cmap='Blues', vmin=0, vmax=1)
        axes.set(xlabel='found', ylabel='labelled')
        if len(names) <= MOST_NAMED_CLASSES:
            axes.set_xticks(range(len(ticks)), ticks, rotation=45, ha='right')
            axes.set_yticks(range(len(ticks)), ticks)
            for row, column in np.argwhere(counts).tolist():
                colour = 'white' if shares[row, column] > 0.5 else 'black'
                axes.text(column, row, str(counts[row, column]), ha='center', va='center', color=colour)
        figure.savefig(path, dpi=110)
