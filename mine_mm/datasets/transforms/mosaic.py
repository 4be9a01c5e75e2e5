"""YOLOv8's geometric augmentation."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.registry import TRANSFORMS
from mmdet.structures.bbox import HorizontalBoxes

MIN_SIDE = 2  # pixels
MIN_VISIBLE_SHARE = 0.1
QUADRANTS = ((1, 1), (0, 1), (1, 0), (0, 0))  # the corner, in shares of a tile, that touches the mosaic's centre


class Place(NamedTuple):
    """A tile's size and top left corner on the canvas, and the two corners of the cell outside which it is cut off."""

    size: np.ndarray
    origin: np.ndarray
    cell: np.ndarray


def _zoomed(tile: dict, zoom: float) -> np.ndarray:
    return (np.array(tile['img'].shape[1::-1]) * zoom).round().clip(min=1).astype(int)


def _paste(canvas: np.ndarray, tile: dict, place: Place) -> tuple[np.ndarray, np.ndarray]:
    """Draw a tile, and give its boxes on the canvas: whole, and cut to the cell."""
    x, y = origin = place.origin.round().astype(int)
    (left, top), (right, bottom) = origin.clip(*place.cell), (origin + place.size).clip(*place.cell)
    if left < right and top < bottom:
        zoomed = cv2.resize(tile['img'], place.size.tolist())
        canvas[top:bottom, left:right] = zoomed[top - y : bottom - y, left - x : right - x]
    boxes = tile['gt_bboxes'].numpy() * np.tile(place.size / tile['img'].shape[1::-1], 2) + np.tile(origin, 2)
    return boxes, boxes.clip(*np.tile(place.cell, 2))


@TRANSFORMS.register_module()
class MosaicAffine(BaseTransform):
    """Four images that meet at a random point, zoomed by up to `scale` and moved by up to `shift`, in a square.

    Each tile is resized once, straight onto the output. With `mosaic` off there is one tile, about the middle. Boxes
    that are mostly cut off are dropped, unless they mark a region to ignore.
    """

    def __init__(
        self, size: int, *, mosaic: bool = True, scale: float = 0.5, shift: float = 0.1, pad_value: int = 114
    ) -> None:
        self.size = size
        self.extra_samples = 3 if mosaic else 0
        self.scale = scale
        self.shift = shift
        self.pad_value = pad_value

    def get_indexes(self, dataset: Any) -> list[int]:
        """The other tiles, as mmdet's `MultiImageMixDataset` asks for them."""
        return np.random.randint(len(dataset), size=self.extra_samples).tolist()

    def transform(self, results: dict) -> dict:
        tiles = [results, *results.pop('mix_results', [])]
        canvas = np.full((self.size, self.size, 3), self.pad_value, np.uint8)
        pasted = [_paste(canvas, tile, place) for tile, place in zip(tiles, self.lay_out(tiles), strict=True)]
        boxes, visible = (np.concatenate(column) for column in zip(*pasted, strict=True))

        sides, whole_sides = visible[:, 2:] - visible[:, :2], boxes[:, 2:] - boxes[:, :2]
        keep = (sides > MIN_SIDE).all(1) & (sides.prod(1) > MIN_VISIBLE_SHARE * whole_sides.prod(1))
        keep |= np.concatenate([tile['gt_ignore_flags'] for tile in tiles]) & (sides > 0).all(1)
        for key in ('gt_bboxes_labels', 'gt_ignore_flags'):
            results[key] = np.concatenate([tile[key] for tile in tiles])[keep]
        results.update(img=canvas, img_shape=canvas.shape[:2], gt_bboxes=HorizontalBoxes(visible[keep].astype('f4')))
        return results

    def lay_out(self, tiles: list[dict]) -> list[Place]:
        zoom = np.random.uniform(1 - self.scale, 1 + self.scale)
        centre = self.size * np.random.uniform(0.5 - self.shift, 0.5 + self.shift, 2)
        if len(tiles) > 1:
            centre += zoom * self.size * np.random.uniform(-0.5, 0.5, 2)
        corners = QUADRANTS if len(tiles) > 1 else [(0.5, 0.5)]
        sizes = [_zoomed(tile, zoom) for tile in tiles]
        cell = np.array([[0, 0], [self.size, self.size]])
        return [Place(size, centre.round() - size * corner, cell) for size, corner in zip(sizes, corners, strict=True)]


@TRANSFORMS.register_module()
class ObjectMosaic(MosaicAffine):
    """A mosaic for sparse objects: each quarter shows the part of its image around one of them.

    A plain mosaic shows about one image's worth of objects. With one plume in a frame, this shows three times as many.

    Args:
        zooms: The least and the greatest zoom, in place of `scale`. Each doubling between them is as likely.
        prob: The share of the samples that are mosaics. The others show one image, fitted to the square and zoomed.
        crop: The most pixels of the square's side. Under `size`, small objects are learnt at their size for less work.
    """

    def __init__(
        self,
        size: int,
        *,
        zooms: tuple[float, float] | None = None,
        prob: float = 1,
        crop: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(min(size, crop or size), **settings)
        self.zooms = zooms
        self.prob = prob

    def transform(self, results: dict) -> dict:
        if self.prob < 1 and np.random.uniform() >= self.prob:
            results.pop('mix_results', None)
        return super().transform(results)

    def _draw_zoom(self) -> float:
        if self.zooms:
            return np.exp(np.random.uniform(*np.log(self.zooms)))
        return np.random.uniform(1 - self.scale, 1 + self.scale)

    def lay_out(self, tiles: list[dict]) -> list[Place]:
        if len(tiles) == 1:
            ((size, origin, cell),) = super().lay_out(tiles)
            fitted = (size * self.size / max(tiles[0]['img'].shape[:2])).round().astype(int)
            return [Place(fitted, origin + (size - fitted) / 2, cell)]
        centre = (self.size * np.random.uniform(0.5 - self.shift, 0.5 + self.shift, 2)).astype(int)
        places = []
        for tile, corner in zip(tiles, QUADRANTS, strict=True):
            cell = np.array([np.where(corner, 0, centre), np.where(corner, centre, self.size)])
            size = _zoomed(tile, zoom := self._draw_zoom())
            covering = np.sort([cell[0], cell[1] - size], axis=0)  # the least and the greatest origin
            boxes = tile['gt_bboxes'].numpy()[~tile['gt_ignore_flags']]
            if len(boxes):
                box = zoom * boxes[np.random.randint(len(boxes))].reshape(2, 2)
                covering = np.sort(cell - box, axis=0).clip(*covering)
            places.append(Place(size, np.random.uniform(*covering), cell))
        return places
