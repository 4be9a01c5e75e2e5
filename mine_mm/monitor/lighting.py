"""Telling a moving light from smoke. Both are soft, drifting changes of brightness, which is what a smoke model finds.

Pale smoke veils the texture behind it, where light shows that texture better. Dark smoke dims the scene, where a lamp
brightens it. And any smoke has wisps of its own. A change counts as light only if it is unlike smoke in all three ways.
"""

from collections import deque
from functools import cached_property

import cv2
import numpy as np

from mine_mm.imaging.motion import grey

SIDE = 320
FRAMES_REMEMBERED = 31
LEAST_BRIGHTER = 0.55  # of the squared departures from the usual picture
LEAST_TEXTURE_KEPT = 0.95
LEAST_OVER_VEIL = 0.15  # by which that must exceed what the palest smoke would keep
LEAST_LIKENESS = 0.3  # the correlation with the usual texture; a bare wall shows neither way
MOST_WISPS = 0.05  # the fine detail that light does not explain, over the change of brightness


def _layers(picture: np.ndarray) -> np.ndarray:
    """Brightness and texture."""
    fine, middling, coarse = (cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma) for sigma in (0.8, 2, 3))
    return np.stack([coarse, fine - middling])


class Lighting:
    """Of one camera's latest frames, whose median is the usual picture. The last `window_length` are the window."""

    def __init__(self, window_length: int) -> None:
        self.window_length = window_length
        self._frames: deque[np.ndarray] = deque(maxlen=FRAMES_REMEMBERED)

    def push(self, image: np.ndarray) -> None:
        size = [max(round(side * min(SIDE / max(image.shape[:2]), 1)), 1) for side in image.shape[1::-1]]
        if self._frames and list(self._frames[-1].shape[::-1]) != size:
            self._frames.clear()
        self._frames.append(cv2.resize(grey(image), size, interpolation=cv2.INTER_AREA))
        self.__dict__.pop('_layered', None)

    @cached_property
    def _layered(self) -> np.ndarray:
        pictures = [np.median(self._frames, axis=0), *list(self._frames)[-self.window_length :]]
        return np.stack(list(map(_layers, pictures)), axis=1)  # (layers, 1 + window, H, W)

    def explains(self, box: np.ndarray) -> bool:
        """Whether the change in a box, in shares of the frame, is one of light."""
        left, top, right, bottom = (box * np.tile(self._frames[-1].shape[::-1], 2)).astype(int)
        levels, textures = self._layered[..., top : bottom + 1, left : right + 1].astype(float)
        departures, usual = levels[1:] - levels[0], textures[0]
        lit, unlit = (pick(departures, axis=0, keepdims=True) + 1 for pick in (np.argmax, np.argmin))
        (high, low), (shown, before) = (
            [np.take_along_axis(layer, frame, 0)[0] for frame in (lit, unlit)] for layer in (levels, textures)
        )
        rise = high - low

        def product(first: np.ndarray, second: np.ndarray) -> float:
            return (rise * first * second).sum()

        with np.errstate(all='ignore'):  # where nothing changed, each comparison with NaN is false
            kept = product(shown, usual) / product(before, usual)  # a frame's noise is not in the usual texture
            veil = product(usual * (1 - rise / (256 - low)), usual) / product(usual, usual)
            likeness = product(shown, usual) / np.sqrt(product(shown, shown) * product(usual, usual))
            leftovers = (shown - before * high / (low + 1), shown - before)  # by a beam, and by glare
            wisps = np.sqrt(min(product(each, each) for each in leftovers) / product(rise, rise))
            return bool(
                (departures.clip(0) ** 2).sum() > LEAST_BRIGHTER * (departures**2).sum()
                and kept >= max(LEAST_TEXTURE_KEPT, veil + LEAST_OVER_VEIL)
                and likeness >= LEAST_LIKENESS
                and wisps <= MOST_WISPS
            )
