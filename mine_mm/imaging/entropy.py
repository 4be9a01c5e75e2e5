"""The entropy of grey levels, in a whole picture and in its moving and still parts."""

from collections.abc import Sequence

import cv2
import numpy as np

from mine_mm.imaging.motion import grey

MOVING_RANGE = 8  # grey levels


def histogram(image: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """How many pixels of a BGR picture, or of its part under a boolean mask, have each of the 256 grey levels."""
    where = None if mask is None else mask.view(np.uint8)
    return cv2.calcHist([grey(image)], [0], where, [256], [0, 256]).ravel().astype(float)


def entropy(counts: np.ndarray) -> float:
    """Shannon's, in bits."""
    shares = counts[counts > 0] / counts.sum()
    return float((shares * np.log2(1 / shares)).sum())


def moving_pixels(frames: Sequence[np.ndarray]) -> np.ndarray:
    """Where the grey level, averaged over 5x5 pixels against noise, ranges over more than `MOVING_RANGE`."""
    return np.ptp([cv2.blur(grey(frame), (5, 5)) for frame in frames], axis=0) > MOVING_RANGE
