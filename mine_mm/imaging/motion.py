"""Motion channels: a fused picture that keeps change apart from brightness, so that neither can saturate the other.

Its channels are the grey middle frame, the growth since the window's first frame about 128, and the activity over all
pairs of frames.
"""

import cv2
import numpy as np

EXPOSURE_BOX = (121, 121)


def grey(frame: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def slope(levels: np.ndarray) -> np.ndarray:
    """The length of a grey picture's Sobel gradient, in levels a pixel, as float32."""
    return cv2.magnitude(*(cv2.Sobel(levels, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))


def without_exposure(frame: np.ndarray) -> np.ndarray:
    """Grey, blurred, less its local mean, in float32. Two of these do not differ by a change of exposure."""
    blurred = cv2.GaussianBlur(grey(frame).astype(np.float32), (0, 0), 1)
    return blurred - cv2.blur(blurred, EXPOSURE_BOX)


def _picture(middle: np.ndarray, growth: np.ndarray, activity: np.ndarray) -> np.ndarray:
    return cv2.merge([middle, *(channel.clip(0, 255).round().astype(np.uint8) for channel in (128 + growth, activity))])


def motion_channels(middle: np.ndarray, growth: np.ndarray, total: np.ndarray, *, num_pairs: int) -> np.ndarray:
    """At fixed gains. `total` is the sum of `num_pairs` absolute differences."""
    return _picture(grey(middle), 6 * growth, 15 / num_pairs * total)


def relative_motion_channels(
    middle: np.ndarray, growth: np.ndarray, total: np.ndarray, *, num_pairs: int
) -> np.ndarray:
    """Change in units of what a still pixel would show, compressed so that faint and dense smoke both keep their shape.

    A still pixel shows the frame's median activity, which is noise, and more of it on an edge, which the least shake
    of the camera moves.
    """
    image, activity = grey(middle), total / num_pairs
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 1.5)
    still = (float(np.median(activity[::4, ::4])) + 0.3) * (1 + slope(smooth) / 4)
    return _picture(image, 50 * np.arcsinh(growth / (4 * still)), 75 * np.arcsinh(activity / (2 * still)))
