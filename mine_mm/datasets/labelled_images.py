"""A user's labelled folder as an mmdet data set."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import mmcv
import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.datasets.transforms import PackDetInputs
from mmdet.registry import DATASETS, TRANSFORMS

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image
from mine_mm.data.joined import with_unlabelled
from mine_mm.data.records import LabelledImage
from mine_mm.datasets.base import FolderDataset
from mine_mm.datasets.transforms.image_cache import ImageCache
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion

LEAST_POOL = 32


def _in_planes(image: np.ndarray) -> np.ndarray:
    """The same array with its channels apart in memory, as packing wants them. NumPy is slow to part them."""
    if image.strides[1] < 0:  # RandomFlip's view
        image = cv2.flip(image[:, ::-1], 1)
    return np.stack(cv2.split(image)).transpose(1, 2, 0)


@DATASETS.register_module()
class LabelledImages(FolderDataset):
    """Images with boxes, in any format that we read. Labels are matched to `metainfo['classes']` by name.

    Images without boxes are kept. A class that the data does not label gets an ignored box over each image.
    A transform with `extra_samples` finds that many other random samples, which have passed the steps before it,
    under `mix_results`.

    Args:
        fusion: An `EntropyFrameFusion`, through which each image is loaded. It is kept out of `pipeline` because
            prediction borrows that list, and passes one image.
        mosaic_pool: With a number, the other samples are drawn from that many of the latest ones, and not loaded anew.
            That spares a loading process most of its work, which a GPU would otherwise wait for.
    """

    reader = staticmethod(read_detection_data)

    def __init__(
        self, *, pipeline: Sequence[Any] = (), fusion: dict | None = None, mosaic_pool: int = 0, **settings: Any
    ) -> None:
        self._pool: deque[dict] = deque(maxlen=mosaic_pool)
        self.fusion = Fusion.from_setting(fusion) if fusion else None
        if fusion and pipeline:
            loader = pipeline[0]
            if 'Load' not in str(loader.get('type')):
                raise UserError(f'Fusion takes the place of loading, but the pipeline starts with {loader}. Mend it.')
            pipeline = [dict(loader, source=fusion) if loader['type'] == 'LoadFittedImage' else fusion, *pipeline[1:]]
        super().__init__(pipeline=pipeline, **settings)

    def load_data_list(self) -> list[dict]:
        self._labels = {name: label for label, name in enumerate(self.metainfo['classes'])}
        self._unlabelled = [name for name in self._labels if name not in self.index.classes]
        return super().load_data_list()

    def describe(self, record: LabelledImage) -> dict:
        instances = [
            dict(bbox=[box.x1, box.y1, box.x2, box.y2], bbox_label=self._labels[box.label], ignore_flag=int(box.crowd))
            for box in with_unlabelled(record, self._unlabelled).boxes
            if box.label in self._labels
        ]
        info = dict(img_path=str(record.image), width=record.width, height=record.height, instances=instances)
        if self.fusion:
            assert self.index.sequences, 'fusion needs data.sequences'
            info['frames'] = [str(frame) for frame in self.index.sequences.window(record.image, self.fusion)]
        return info

    def get_cat_ids(self, idx: int) -> list[int]:
        return [each['bbox_label'] for each in self.get_data_info(idx)['instances'] if not each['ignore_flag']]

    def prepare_data(self, idx: int) -> Any:
        return self._run(idx, self.pipeline.transforms)

    def _another(self, steps: Sequence[Callable]) -> Any:
        if len(self._pool) >= LEAST_POOL:
            return self._pool[np.random.randint(len(self._pool))]
        return self._run(self._rand_another(), steps)

    def _run(self, idx: int, steps: Sequence[Callable]) -> Any:
        results = self.get_data_info(idx)
        for position, step in enumerate(steps):
            if count := getattr(step, 'extra_samples', 0):
                results['mix_results'] = [self._another(steps[:position]) for _ in range(count)]
                self._pool.append({key: value for key, value in results.items() if key != 'mix_results'})
            if isinstance(step, PackDetInputs) and results['img'].shape[2:] == (3,):
                results['img'] = _in_planes(results['img'])
            if (results := step(results)) is None:
                break
        return results


@TRANSFORMS.register_module()
class LoadFittedImage(BaseTransform):
    """Load `img` with its longer side at `size`, and scale `instances` to match. It goes before `LoadAnnotations`.

    Each loading process keeps the fitted images that it meets first, up to `cache_megabytes`. `source` is a transform
    that makes the full-size image, in place of reading `img_path`.
    """

    def __init__(self, size: int, *, cache_megabytes: float = 1000, source: dict | None = None) -> None:
        self.size = size
        self.source = source and TRANSFORMS.build(source)
        self.cache = ImageCache(cache_megabytes)

    def transform(self, results: dict) -> dict:
        width, height, path = results['width'], results['height'], results['img_path']
        fitted = tuple(max(side, 1) for side in mmcv.image.rescale_size((width, height), (self.size, self.size)))
        image = self.cache.get(
            path, lambda: mmcv.imresize(self.source(results)['img'] if self.source else read_image(path), fitted)
        )
        scale = (fitted[0] / width, fitted[1] / height)
        for instance in results['instances']:
            instance['bbox'] = [value * factor for value, factor in zip(instance['bbox'], scale * 2, strict=True)]
        results.update(img=image, img_shape=image.shape[:2], ori_shape=(height, width), scale_factor=scale)
        return results
