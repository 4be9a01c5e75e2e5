"""Frame fusion as a data transform."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.data.images import inspect_image, read_image
from mine_mm.data.listing import list_folder
from mine_mm.data.records import list_problems, no_progress
from mine_mm.data.video.sequences import Sequences
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion


@TRANSFORMS.register_module()
class EntropyFrameFusion(BaseTransform):
    """Set `img` to the fusion of `frames`: the window around it, as BGR arrays or as paths.

    It takes the settings of `Fusion`. Without `frames` it finds the window in the folder of `img_path`, following
    `spacing` and `seconds`, and so works with any data set. It goes right after the loading step, or in its place.
    """

    def __init__(self, **settings: Any) -> None:
        self.fusion = Fusion.from_setting(settings)
        self._decoded: dict[str, np.ndarray] = {}  # the last window, most of which the next shares in a test
        self._folders: dict[Path, Sequences] = {}

    def _window_of(self, image: Path) -> list[Path]:
        if image.parent not in self._folders:
            sequences = Sequences(listing := list_folder(image.parent), [image])
            if sequences.fused:
                raise UserError(f'{image.parent} is fused already. Name the frames that it was made from.')
            facts = {frame: inspect_image(frame) for frame in sequences.places}
            sequences.keep_fusable(facts, facts, listing.report, no_progress)
            if listing.report.problems:
                raise UserError(list_problems(image.parent, listing.report.problems))
            self._folders[image.parent] = sequences
        return self._folders[image.parent].window(image, self.fusion)

    def transform(self, results: dict) -> dict:
        if 'frames' not in results and not results.get('img_path'):
            raise UserError('EntropyFrameFusion got one image without a path. Put the window around it under `frames`.')
        frames = results.pop('frames', None)
        frames = self._window_of(Path(results['img_path']).absolute()) if frames is None else frames
        paths = {str(frame) for frame in frames if not isinstance(frame, np.ndarray)}
        self._decoded = {path: self._decoded[path] if path in self._decoded else read_image(path) for path in paths}
        image = self.fusion.fuse(
            [each if isinstance(each, np.ndarray) else self._decoded[str(each)] for each in frames]
        )
        results['ori_shape'] = image.shape[:2]
        if 'scale_factor' in results:  # as LoadFittedImage left it
            image = cv2.resize(image, results['img_shape'][::-1])
        results.update(img=image, img_shape=image.shape[:2])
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
