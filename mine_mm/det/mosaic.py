"""YOLOv8's geometric augmentation, and the hook that ends its mosaic."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.registry import HOOKS, TRANSFORMS
from mmdet.structures.bbox import HorizontalBoxes
from mmengine.hooks import Hook
from mmengine.runner import Runner

MIN_SIDE = 2  # pixels
MIN_VISIBLE_SHARE = 0.1
QUADRANTS = ((1, 1), (0, 1), (1, 0), (0, 0))  # the corner, in shares of a tile, that touches the mosaic's centre


@TRANSFORMS.register_module()
class MosaicAffine(BaseTransform):
    """Four images that meet at a random point, zoomed by up to `scale` and moved by up to `shift`, in a square.

    Each tile is resized once, straight onto the output. With `mosaic` off there is one tile, about the middle. Boxes
    that are mostly cut off are dropped.
    """

    def __init__(
        self, size: int, *, mosaic: bool = True, scale: float = 0.5, shift: float = 0.1, pad_value: int = 114
    ) -> None:
        self.size = size
        self.extra_samples = 3 if mosaic else 0
        self.scale = scale
        self.shift = shift
        self.pad_value = pad_value

    def transform(self, results: dict) -> dict:
        tiles = [results, *results.pop('mix_results', [])]
        zoom = np.random.uniform(1 - self.scale, 1 + self.scale)
        centre = self.size * np.random.uniform(0.5 - self.shift, 0.5 + self.shift, 2)
        if len(tiles) > 1:
            centre += zoom * self.size * np.random.uniform(-0.5, 0.5, 2)
        canvas = np.full((self.size, self.size, 3), self.pad_value, np.uint8)
        corners = QUADRANTS if len(tiles) > 1 else [(0.5, 0.5)]
        boxes = np.concatenate(
            [
                self._paste(canvas, tile, zoom, centre.round(), corner)
                for tile, corner in zip(tiles, corners, strict=True)
            ]
        )

        visible = boxes.clip(0, self.size)
        sides, whole_sides = visible[:, 2:] - visible[:, :2], boxes[:, 2:] - boxes[:, :2]
        keep = (sides > MIN_SIDE).all(1) & (sides.prod(1) > MIN_VISIBLE_SHARE * whole_sides.prod(1))
        for key in ('gt_bboxes_labels', 'gt_ignore_flags'):
            results[key] = np.concatenate([tile[key] for tile in tiles])[keep]
        results.update(img=canvas, img_shape=canvas.shape[:2], gt_bboxes=HorizontalBoxes(visible[keep].astype('f4')))
        return results

    def _paste(
        self, canvas: np.ndarray, tile: dict, zoom: float, centre: np.ndarray, corner: tuple[float, float]
    ) -> np.ndarray:
        """Draw a tile with its `corner` at `centre`, and give its boxes on the canvas."""
        original = np.array(tile['img'].shape[1::-1])
        zoomed = (original * zoom).round().clip(min=1).astype(int)
        origin = (centre - zoomed * corner).round().astype(int)
        (left, top), (right, bottom) = origin.clip(0, self.size), (origin + zoomed).clip(0, self.size)
        if left < right and top < bottom:
            x, y = origin
            canvas[top:bottom, left:right] = cv2.resize(tile['img'], zoomed)[top - y : bottom - y, left - x : right - x]
        return tile['gt_bboxes'].numpy() * np.tile(zoomed / original, 2) + np.tile(origin, 2)


@HOOKS.register_module()
class CloseMosaicHook(Hook):
    """Switches the mosaic off for the last epochs, so that training ends on whole images."""

    def __init__(self, last_epochs: int = 10) -> None:
        self.last_epochs = last_epochs

    def before_train_epoch(self, runner: Runner) -> None:
        if runner.epoch < runner.max_epochs - self.last_epochs:
            return
        loader = runner.train_dataloader
        for step in loader.dataset.pipeline.transforms:
            if isinstance(step, MosaicAffine) and step.extra_samples:
                step.extra_samples = 0
                loader._iterator = None  # persistent workers hold a copy of the pipeline, and must start anew
