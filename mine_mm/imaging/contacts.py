"""What a shearer needs from a mask: each class's share, and the lines along which two classes meet.

A contact runs along the edges between pixels, so its points are pixel corners: (0, 0) is the picture's top left corner.
"""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

TOLERANCE = 0.75  # pixels by which a polyline may leave the pixels' edges


def class_shares(mask: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    counts = np.bincount(mask.ravel(), minlength=len(names))
    return {name: float(count / mask.size) for name, count in zip(names, counts, strict=False)}


def contact_edges(mask: np.ndarray, first: int, second: int) -> np.ndarray:
    """The unit edges between a pixel of one class and a pixel of the other, (N, 2 ends, xy)."""
    side = (mask == first).astype(np.int8) - (mask == second)
    upright = np.argwhere(side[:, :-1] * side[:, 1:] < 0)[:, None, ::-1] + np.array([(1, 0), (1, 1)])
    level = np.argwhere(side[:-1] * side[1:] < 0)[:, None, ::-1] + np.array([(0, 1), (1, 1)])
    return np.concatenate([upright, level])


def contact_lines(mask: np.ndarray, first: int, second: int) -> list[np.ndarray]:
    """Every contact as a polyline (K, xy), longest first. A ring ends where it starts."""
    neighbours = defaultdict(list)
    for start, end in contact_edges(mask, first, second).tolist():
        neighbours[tuple(start)].append(tuple(end))
        neighbours[tuple(end)].append(tuple(start))
    lines = []
    for corner in sorted(neighbours, key=lambda corner: (len(neighbours[corner]) % 2 == 0, corner)):  # ends first
        while neighbours[corner]:
            lines.append(line := [corner])
            while onward := neighbours[line[-1]]:
                line.append(onward.pop())
                neighbours[line[-1]].remove(line[-2])
    return [_simplified(np.array(line, np.int32)) for line in sorted(lines, key=len, reverse=True)]


def _simplified(line: np.ndarray) -> np.ndarray:
    """In two halves, so that a ring keeps its ends."""
    halves = line[: len(line) // 2 + 1], line[len(line) // 2 :]
    is_ring = (line[0] == line[-1]).all()
    parts = [cv2.approxPolyDP(part, TOLERANCE, closed=False)[:, 0] for part in (halves if is_ring else [line])]
    return np.concatenate([parts[0], *(part[1:] for part in parts[1:])])


def mean_symmetric_distance(edges: np.ndarray, others: np.ndarray) -> float:
    """The mean of the two mean distances from one contact's edges to the nearest of the other's, in pixels."""
    from scipy.spatial import KDTree  # slow to import, and only scoring needs it

    ours, theirs = edges.mean(1), others.mean(1)
    return float(KDTree(theirs).query(ours)[0].mean() + KDTree(ours).query(theirs)[0].mean()) / 2
