"""Frame fusion as a data transform."""

from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.data.images import read_image
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion


@TRANSFORMS.register_module()
class EntropyFrameFusion(BaseTransform):
    """Set `img` to the fusion of `frames`: the window around it, as BGR arrays or as paths.

    It takes the settings of `Fusion`. Our data set fills `frames`, following `spacing` and `seconds`.
    """

    def __init__(self, **settings: Any) -> None:
        self.fusion = Fusion.from_setting(settings)
        self._decoded: dict[str, np.ndarray] = {}  # the last window, most of which the next shares in a test

    def transform(self, results: dict) -> dict:
        if 'frames' not in results:
            raise UserError(
                'EntropyFrameFusion got one image, and needs the frames around it. Name it in the `fusion` setting '
                'with --data, or put the window under `frames`.'
            )
        frames = results.pop('frames')
        paths = {str(frame) for frame in frames if not isinstance(frame, np.ndarray)}
        self._decoded = {path: self._decoded[path] if path in self._decoded else read_image(path) for path in paths}
        image = self.fusion.fuse(
            [each if isinstance(each, np.ndarray) else self._decoded[str(each)] for each in frames]
        )
        results.update(img=image, img_shape=image.shape[:2], ori_shape=image.shape[:2])
        return results


@TRANSFORMS.register_module()
class RandomMotionGain(BaseTransform):
    """For motion channels, in place of colour augmentation: scale the brightness, and the change, by up to a share."""

    def __init__(self, *, brightness: float = 0.4, change: float = 0.4) -> None:
        self.limits = np.array([brightness, change])

    def transform(self, results: dict) -> dict:
        brightness, change = 1 + np.random.uniform(-self.limits, self.limits)
        levels = np.arange(256)
        table = np.stack([levels * brightness, 128 + (levels - 128) * change, levels * change], axis=1)
        results['img'] = cv2.LUT(results['img'], table.round().clip(0, 255).astype(np.uint8)[None])
        return results
