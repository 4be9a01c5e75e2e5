"""Motion channels: a fused picture that keeps change apart from brightness, so that neither can saturate the other.

Its channels are the grey middle frame, the growth since the window's first frame about 128, and the activity over all
pairs of frames.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache

import cv2
import numpy as np

EXPOSURE_BOX = (121, 121)
STRIP_PIXELS = 1 << 18  # few enough to stay in the processor's cache
EDGE_REACH = 7  # the rows on each side that a smoothed slope depends on

Spread = Callable[..., Iterable[None]]


def grey(frame: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def slope(levels: np.ndarray) -> np.ndarray:
    """The length of a grey picture's Sobel gradient, in levels a pixel, as float32."""
    return cv2.magnitude(*(cv2.Sobel(levels, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))


def _smoothed(levels: np.ndarray, sigma: float) -> np.ndarray:
    """From uint8 to float32 in one pass, which `GaussianBlur` cannot."""
    kernel = cv2.getGaussianKernel(round(8 * sigma) + 1, sigma, cv2.CV_32F)
    return cv2.sepFilter2D(levels, cv2.CV_32F, kernel, kernel)


def without_exposure(levels: np.ndarray) -> np.ndarray:
    """A grey picture, blurred, less its local mean, in float32. Two of these do not differ by a change of exposure."""
    blurred = _smoothed(levels, 1)
    blurred -= cv2.blur(blurred, EXPOSURE_BOX)
    return blurred


def _levels(values: np.ndarray, gain: float, offset: float = 0) -> np.ndarray:
    """Rounded and clipped to uint8."""
    return cv2.addWeighted(values, gain, values, 0, offset, dtype=cv2.CV_8U)


@cache
def _asinh_table(gain: int, offset: int) -> tuple[np.ndarray, float]:
    """The level for each int16, and the steps of that in one unit. It reaches just to white."""
    steps = 32767 / math.sinh((256 - offset) / gain)
    values = np.arange(1 << 16, dtype=np.uint16).view(np.int16) / steps
    return (offset + gain * np.arcsinh(values)).round().clip(0, 255).astype(np.uint8), steps


def _asinh_levels(change: np.ndarray, still: np.ndarray, unit: int, *, gain: int, offset: int) -> np.ndarray:
    """offset + gain asinh(change / (unit still)), as uint8. The table is right to a fiftieth of a level."""
    table, steps = _asinh_table(gain, offset)
    return cv2.LUT(cv2.divide(change, still, scale=steps / unit, dtype=cv2.CV_16S).view(np.uint16), table)


def motion_channels(middle: np.ndarray, growth: np.ndarray, total: np.ndarray, *, num_pairs: int) -> np.ndarray:
    """At fixed gains. `middle` is grey, and `total` is the sum of `num_pairs` absolute differences."""
    return cv2.merge([middle, _levels(growth, 6, 128), _levels(total, 15 / num_pairs)])


def relative_motion_channels(
    middle: np.ndarray, growth: np.ndarray, total: np.ndarray, *, num_pairs: int, spread: Spread = map
) -> np.ndarray:
    """Change in units of what a still pixel would show, compressed so that faint and dense smoke both keep their shape.

    A still pixel shows the frame's median activity, which is noise, and more of it on an edge, which the least shake
    of the camera moves. `spread` maps work over strips.
    """
    noise = float(np.median(total[::4, ::4])) / num_pairs + 0.3
    picture, height = np.empty((*middle.shape, 3), np.uint8), max(STRIP_PIXELS // middle.shape[1], 1)

    def fill(top: int) -> None:
        rows, above = slice(top, top + height), min(top, EDGE_REACH)
        edges = slope(_smoothed(middle[top - above : top + height + EDGE_REACH], 1.5))[above : above + height]
        still = cv2.addWeighted(edges, noise / 4, edges, 0, noise)
        grown = _asinh_levels(growth[rows], still, 4, gain=50, offset=128)
        active = _asinh_levels(total[rows], still, 2 * num_pairs, gain=75, offset=0)
        cv2.merge([middle[rows], grown, active], picture[rows])

    list(spread(fill, range(0, len(middle), height)))
    return picture
