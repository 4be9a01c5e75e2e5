"""Telling a moving light from smoke. Both are soft, drifting changes of brightness, which is what a smoke model finds.

Pale smoke veils the texture behind it, where light shows that texture better. Dark smoke dims the scene, where a lamp
brightens it. And any smoke has wisps of its own. A change counts as light only if it is unlike smoke in all three ways.

A lamp that pulses dims the scene as often as it brightens it, but keeps its very shape, which smoke never does. A bare
wall has no texture to keep, so there the change must be smoother than any plume.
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
BARE, BARE_SHARE = 0.5, 0.01  # the most texture of a bare wall: in grey levels, or else over the change
MOST_ROUGHNESS = 0.012  # on a bare wall: the eddies of a change, over that change
MOST_DEFORMED = 0.05  # what one fixed shape does not explain of a pulse, over that pulse
LEAST_RETURN = 0.1  # of a pulse's travel, in its rarer direction


def _layers(picture: np.ndarray) -> np.ndarray:
    """Brightness, texture, and the eddies between those two in size."""
    fine, middling, coarse = (cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma) for sigma in (0.8, 2, 3))
    return np.stack([coarse, fine - middling, middling - coarse])


def _pulses(frames: np.ndarray) -> bool:
    """Whether these frames, (N, H, W), differ only in the strength of one shape, which both rose and fell."""
    side = max(min(frames.shape[1:]) // 8, 1)
    size = [length // side for length in frames.shape[:0:-1]]
    cells = np.array([cv2.resize(frame.astype('f4'), size, interpolation=cv2.INTER_AREA).ravel() for frame in frames])
    strengths, sizes, _ = np.linalg.svd(cells - cells.mean(0), full_matrices=False)
    steps = np.diff(strengths[:, 0])
    has_returned = min(steps.clip(0).sum(), (-steps).clip(0).sum()) > LEAST_RETURN * np.ptp(strengths[:, 0])
    return bool(has_returned and np.linalg.norm(sizes[1:]) < MOST_DEFORMED * sizes[0])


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
        region = np.s_[..., top : bottom + 1, left : right + 1]
        levels, textures, eddies = self._layered[region].astype(float)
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
            shows_texture = kept >= max(LEAST_TEXTURE_KEPT, veil + LEAST_OVER_VEIL) and likeness >= LEAST_LIKENESS
            is_bare = product(usual, usual) <= product(*[np.maximum(BARE, BARE_SHARE * rise)] * 2)
            roughness = np.sqrt(eddies[1:].var(0).sum() / levels[1:].var(0).sum())
        if is_bare and roughness <= MOST_ROUGHNESS:
            return bool(wisps <= MOST_WISPS)
        if not (shows_texture and wisps <= MOST_WISPS):
            return False
        is_brighter = (departures.clip(0) ** 2).sum() > LEAST_BRIGHTER * (departures**2).sum()
        return bool(is_brighter) or _pulses(np.array([frame[region] for frame in self._frames]))
