"""Motion channels: a fused picture that keeps change apart from brightness, so that neither can saturate the other.

Its channels are the grey middle frame, the growth since the window's first frame about 128, and the activity over all
pairs of frames.
"""

import cv2
import numpy as np

EXPOSURE_BOX = (121, 121)
STRIP_PIXELS = 1 << 16  # few enough to stay in the processor's cache


def grey(frame: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def slope(levels: np.ndarray) -> np.ndarray:
    """The length of a grey picture's Sobel gradient, in levels a pixel, as float32."""
    return cv2.magnitude(*(cv2.Sobel(levels, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))


def without_exposure(frame: np.ndarray) -> np.ndarray:
    """Grey, blurred, less its local mean, in float32. Two of these do not differ by a change of exposure."""
    blurred: np.ndarray = cv2.GaussianBlur(grey(frame).astype(np.float32), (0, 0), 1)
    blurred -= cv2.blur(blurred, EXPOSURE_BOX)
    return blurred


def _levels(values: np.ndarray, gain: float, offset: float = 0) -> np.ndarray:
    """Rounded and clipped to uint8."""
    return cv2.addWeighted(values, gain, values, 0, offset, dtype=cv2.CV_8U)


def _asinh(values: np.ndarray) -> np.ndarray:
    """NumPy's own is vectorised only with AVX-512, and its logarithm everywhere."""
    return np.copysign(np.log(abs(values) + np.sqrt(values * values + 1)), values)


def motion_channels(middle: np.ndarray, growth: np.ndarray, total: np.ndarray, *, num_pairs: int) -> np.ndarray:
    """At fixed gains. `total` is the sum of `num_pairs` absolute differences."""
    return cv2.merge([grey(middle), _levels(growth, 6, 128), _levels(total, 15 / num_pairs)])


def relative_motion_channels(
    middle: np.ndarray, growth: np.ndarray, total: np.ndarray, *, num_pairs: int
) -> np.ndarray:
    """Change in units of what a still pixel would show, compressed so that faint and dense smoke both keep their shape.

    A still pixel shows the frame's median activity, which is noise, and more of it on an edge, which the least shake
    of the camera moves.
    """
    image, noise = grey(middle), float(np.median(total[::4, ::4] / num_pairs)) + 0.3
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 1.5)
    picture, height = np.empty(middle.shape, np.uint8), max(STRIP_PIXELS // image.shape[1], 1)
    for top in range(0, len(image), height):
        rows, above = slice(top, top + height), min(top, 1)
        still = noise * (1 + slope(smooth[top - above : top + height + 1])[above : above + height] / 4)
        grown, active = _asinh(growth[rows] / (4 * still)), _asinh(total[rows] / (2 * num_pairs * still))
        picture[rows] = cv2.merge([image[rows], _levels(grown, 50, 128), _levels(active, 75)])
    return picture
