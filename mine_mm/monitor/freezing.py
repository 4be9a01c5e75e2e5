"""Telling a frozen picture from a still scene, after an encoder has been at both.

Between key frames an encoder repeats a still scene, and refines a frozen one, so those frames tell nothing. But it
codes each key frame afresh: a sensor's noise then changes every block that has any texture, while a frozen picture's
blocks come back to the very same bytes. H.264 and its heirs predict a block from its neighbours, which spreads the
least noise everywhere. JPEG and MPEG-4 do not, so many of a live picture's blocks come back too, and nearly all must.

An encoder that keeps changing its quality repeats few bytes. But noise moves all blocks about as far, while some of a
frozen picture's come back far closer than the rest do.
"""

from collections import deque

import cv2
import numpy as np

from .settings import Camera

BLOCK = 16  # pixels, as the codecs' own
MOST_BLOCKS = 32  # along a side
REGIONS = 4  # along a side; a clock or a caption sways only a few
LEAST_TEXTURE = 8  # grey levels
KEY_FRAMES_REMEMBERED = 64
LONGEST_KEY_INTERVAL = 60.0  # seconds
NO_KEY_FRAME_SECONDS = 20.0  # beyond the stream's interval; then the other frames must do
NEAR = 0.03  # of the median block's squared distance from the last key frame
FRESH, STALE, SURELY_STALE = 0.02, 0.05, 0.5  # shares of the textured blocks that were seen before
PREDICTING_CODECS = ('h264', 'hevc', 'vp8', 'vp9', 'av1')
ALL_STALE = 0.97  # what it takes in any other codec
PLAIN_STALE = 0.8  # the same in a picture with little texture, whose noise an encoder may drop
PLAIN_STALE_BETWEEN_KEYS = 0.95
DOUBT_SECONDS = 12.0  # an encoder that keeps changing its quality repeats itself only now and then
RECOVERY_SECONDS = 1.0
MOVED = 12  # grey levels of a thumbnail
CLOCK_ROWS = 0.25  # of the frame's height: change within so many rows may be a clock's
_SIGNS = np.random.default_rng(0).choice(np.array([-1, 1], 'f4'), (16, BLOCK * BLOCK))  # these keep distances, roughly


def _blocks(grey: np.ndarray) -> np.ndarray:
    rows, columns = (side // BLOCK for side in grey.shape)
    grid = grey[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK).swapaxes(1, 2)
    grid = grid[:: rows // MOST_BLOCKS + 1, :: columns // MOST_BLOCKS + 1]
    return grid.reshape(*grid.shape[:2], BLOCK * BLOCK)  # (rows, columns, pixels)


def _in_regions(mask: np.ndarray) -> np.ndarray:
    bands = np.array_split(mask, REGIONS)
    return np.array([part.sum() for band in bands for part in np.array_split(band, REGIONS, axis=1)])


class FreezeCheck:
    """For the frames of one size and codec."""

    def __init__(self, camera: Camera, codec: str) -> None:
        self.camera, self.codec = camera, codec
        self.is_frozen = False
        self._marks: deque[np.ndarray] = deque(maxlen=KEY_FRAMES_REMEMBERED)
        self._unchanged = self._without_key = self._key_interval = 0.0
        self._stale_share = 0.0  # the latest, since the picture was last known to be live
        self._wavered_for = 0.0  # meanwhile, the longest that fresh blocks came and were only another quality
        self._fresh_for: float | None = None
        self._before: np.ndarray | None = None
        self._moved_rows: np.ndarray | bool = False

    def update(self, image: np.ndarray, small: np.ndarray, step: float, *, is_key: bool, is_flat: bool) -> None:
        """Take in a frame and its thumbnail, `step` seconds after the last."""
        self._unchanged += step
        if is_key and self._without_key <= LONGEST_KEY_INTERVAL:
            self._key_interval = max(self._key_interval, self._without_key)
        self._without_key = 0 if is_key else self._without_key + step
        self._fresh_for = None if self._fresh_for is None else self._fresh_for + step
        if self._before is not None:
            self._moved_rows |= (cv2.absdiff(self._before, small) > MOVED).any(1)
        self._before = small
        if is_key or self._without_key > self._key_interval + NO_KEY_FRAME_SECONDS:
            share, plain = self._repeated_shares(image)
            if share is None or not is_key:
                share = float(not is_flat and plain >= (PLAIN_STALE if is_key else PLAIN_STALE_BETWEEN_KEYS))
            elif self.codec not in PREDICTING_CODECS:
                share = float(share >= ALL_STALE)
            if share >= STALE:
                self._wavered_for = max(self._wavered_for, self._fresh_for or 0)
                self._stale_share, self._fresh_for = share, None
            elif share < FRESH:
                self._fresh_for = self._fresh_for or 0
        if np.mean(self._moved_rows) > CLOCK_ROWS or self._has_fresh_noise():
            self._unchanged = self._stale_share = self._wavered_for = 0
            self._moved_rows, self._fresh_for, self.is_frozen = False, None, False
        elif self._stale_share and self._fresh_for is None:
            self.is_frozen |= self._unchanged > self.camera.frozen_seconds - 1e-3

    def _has_fresh_noise(self) -> bool:
        was_sure = self.is_frozen and self._stale_share >= SURELY_STALE
        recovery = min(RECOVERY_SECONDS + 2 * self._wavered_for, DOUBT_SECONDS)
        needed = recovery if was_sure else DOUBT_SECONDS if self._stale_share else 0
        return self._fresh_for is not None and self._fresh_for > needed - 1e-3

    def _repeated_shares(self, image: np.ndarray) -> tuple[float | None, float]:
        """Of the textured blocks in the median region, if most regions have some; and of all that are not flat."""
        blocks = _blocks(self.camera.without_ignored(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)))
        marks, ranges = np.einsum('rcp,mp->mrc', blocks.astype('f4'), _SIGNS, order='C'), np.ptp(blocks, axis=2)
        gaps = np.reshape(self._marks, (len(self._marks), *marks.shape)) - marks
        distances = np.einsum('kmrc,kmrc->krc', gaps, gaps)  # (key frames, rows, columns)
        self._marks.append(marks)
        nearest, is_textured = distances.min(0, initial=np.inf), ranges >= LEAST_TEXTURE
        may_differ = self.codec in PREDICTING_CODECS and len(distances) and is_textured.any()
        is_repeated = nearest <= (NEAR * np.median(distances[-1, is_textured]) if may_differ else 0)
        counts, repeats = (_in_regions(is_textured & mask) for mask in (True, is_repeated))
        plain = float(((nearest == 0) & (ranges > 0)).sum() / max((ranges > 0).sum(), 1))
        if 2 * (is_counted := counts > 1).sum() < len(counts):
            return None, plain
        return float(np.median(repeats[is_counted] / counts[is_counted])), plain
