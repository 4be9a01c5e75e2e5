"""IDF1, identity switches and the tracker's time a frame, on a folder of frames with tracks in MOT's format."""

import argparse
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from mine_mm.apis import Detections, Inferencer
from mine_mm.runtime.tracking import Tracker

Boxes = dict[int, np.ndarray]  # one frame's, by id


def _iou(first: np.ndarray, second: np.ndarray) -> float:
    shared = (np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).clip(0).prod()
    return shared / ((first[2:] - first[:2]).prod() + (second[2:] - second[:2]).prod() - shared)


def scores(frames: Iterable[tuple[Boxes, Boxes]]) -> dict[str, float]:
    """Of each frame's true and found boxes, at an IoU of 0.5: IDF1 (Ristani et al., 2016) and CLEAR MOT's counts."""
    together: Counter[tuple[int, int]] = Counter()
    counts: Counter[str] = Counter()
    last: dict[int, int] = {}
    for true, found in frames:
        ious = {(a, b): iou for a in true for b in found if (iou := _iou(true[a], found[b])) >= 0.5}
        together.update(ious.keys())
        kept = {b: a for a, b in reversed(last.items()) if (a, b) in ious}
        rest = _best_pairs(
            {(a, b): 1 + iou for (a, b), iou in ious.items() if b not in kept and a not in kept.values()}
        )
        switches = sum(last.get(a, b) != b for a, b in rest)
        counts.update(true=len(true), found=len(found), right=len(kept) + len(rest), switches=switches)
        last.update(rest)
    return dict(
        IDF1=2 * sum(map(together.__getitem__, _best_pairs(dict(together)))) / (counts['true'] + counts['found']),
        switches=counts['switches'],
        precision=counts['right'] / max(counts['found'], 1),
        recall=counts['right'] / counts['true'],
    )


def _best_pairs(worth: dict[tuple[int, int], float]) -> list[tuple[int, int]]:
    left, right = (sorted({pair[side] for pair in worth}) for side in (0, 1))
    table = np.array([[worth.get((a, b), 0) for b in right] for a in left]).reshape(len(left), len(right))
    return [(left[i], right[j]) for i, j in zip(*linear_sum_assignment(table, True), strict=True) if table[i, j]]


def _true_boxes(rows: np.ndarray, frame: int) -> Boxes:
    return {int(row[1]): np.r_[row[2:4], row[2:4] + row[4:6]] for row in rows[rows[:, 0] == frame]}


def main(model: str, frames: Path, truth: Path, fps: float, image_size: int | None) -> None:
    rows, call, times = np.loadtxt(truth, delimiter=',', ndmin=2), Tracker.__call__, []

    def timed(self: Tracker, found: Detections, seconds: float) -> Detections:
        start = time.thread_time()
        found = call(self, found, seconds)
        times.append(time.thread_time() - start)
        return found

    Tracker.__call__ = timed  # type: ignore[method-assign]
    people = []
    for result in Inferencer(model, track=True, fps=fps, image_size=image_size).stream(frames):
        assert isinstance(result, Detections)
        people.append({each.id or 0: np.array(each.box) for each in result if each.label == 'person'})
    for title, kept in (('Every true box', rows), ('Without those that the file marks 0', rows[rows[:, 6] != 0])):
        pairs = ((_true_boxes(kept, number), found) for number, found in enumerate(people, 1))
        print(f'{title}:', ', '.join(f'{name} {value:.3g}' for name, value in scores(pairs).items()))
    print(f'The tracker takes {1000 * np.mean(times):.2f} ms of a core a frame, over {len(times)} frames.')


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('frames', type=Path)
    parser.add_argument('truth', type=Path)
    parser.add_argument('--fps', type=float, default=7)
    parser.add_argument('--image-size', type=int)
    main(**vars(parser.parse_args()))
