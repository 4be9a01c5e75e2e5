"""Choosing the most varied of any number of frames, in constant memory."""

from collections import Counter
from collections.abc import Hashable, Iterable

import cv2
import numpy as np

GRID = 64, 36
REPEAT_SHARE = 0.004  # of the cells: more than the digits of a camera's clock, less than a person at middle distance
_LEVELS_PER_SPREAD = 24
_CHANGE = 10  # levels
_LEAST_SPREAD = 6  # grey levels; the noise of a flatter picture is not magnified further


def sketch(bgr: np.ndarray) -> np.ndarray:
    """The brightness of each cell of a grid, as uint8, with the picture's exposure and contrast taken out."""
    cells = cv2.resize(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), GRID, interpolation=cv2.INTER_AREA).ravel()
    standard = (cells - np.median(cells)) / max(float(cells.std()), _LEAST_SPREAD)
    return (128 + _LEVELS_PER_SPREAD * standard).clip(0, 255).astype(np.uint8)


def changed_shares(sketches: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each row of `sketches`, the share of cells in which `other` differs."""
    return np.count_nonzero(np.maximum(sketches, other) - np.minimum(sketches, other) > _CHANGE, axis=1) / other.size


class Picker[Item]:
    """Holds up to `count` items, of which none nearly repeats another or one of the sketches `earlier`.

    When it is full, the source that has the most items loses the one that is most like some other. So a camera over
    a running belt does not crowd out a quiet one. With `keep_repeats`, only a full picker lets any go.
    """

    def __init__(self, count: int, earlier: Iterable[np.ndarray] = (), *, keep_repeats: bool = False) -> None:
        self._least_change = 0 if keep_repeats else REPEAT_SHARE
        cells = GRID[0] * GRID[1]
        self._earlier = np.array(list(earlier), np.uint8).reshape(-1, cells)
        self._sketches = np.zeros((count + 1, cells), np.uint8)
        # Between slots. The diagonal has each slot's distance to `earlier`.
        self._distances = np.full((count + 1, count + 1), np.inf, np.float32)
        self._held: dict[int, tuple[Hashable, Item]] = {}
        self._free = list(range(count + 1))
        self.repeats = 0

    @property
    def items(self) -> list[Item]:
        """In the order in which they came."""
        return [item for _, item in self._held.values()]

    def offer(self, item: Item, source: Hashable, drawn: np.ndarray) -> Item | None:
        """Take an item with its sketch, and give back the one that is let go, which may be the same."""
        slots = list(self._held)
        distances = changed_shares(self._sketches[slots], drawn)
        to_earlier = changed_shares(self._earlier, drawn).min(initial=np.inf)
        if distances.min(initial=to_earlier) < self._least_change:
            self.repeats += 1
            return item
        slot = self._free.pop()
        self._held[slot], self._sketches[slot] = (source, item), drawn
        self._distances[slot, slots] = self._distances[slots, slot] = distances
        self._distances[slot, slot] = to_earlier
        return None if self._free else self._let_one_go()

    def _let_one_go(self) -> Item:
        counts = Counter(source for source, _ in self._held.values())
        most = max(counts.values())
        newest_first = [slot for slot, (source, _) in reversed(self._held.items()) if counts[source] == most]
        slot = newest_first[self._distances[newest_first].min(axis=1).argmin()]
        self._free.append(slot)
        return self._held.pop(slot)[1]
