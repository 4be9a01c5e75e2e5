"""A user's folder of images and masks as an mmsegmentation data set."""

from collections.abc import Sequence
from typing import Any

from mmcv.transforms import BaseTransform
from mmseg.registry import DATASETS, TRANSFORMS

from mine_mm.data.records import MaskedImage
from mine_mm.data.segmentation import read_segmentation_data
from mine_mm.datasets.base import FolderDataset


@DATASETS.register_module()
class MaskedImages(FolderDataset):
    """Images with masks, in any form that we read. They are matched to `metainfo['classes']` by name.

    `metainfo['aliases']` pairs each name in the data that is not a class with its class. The pipeline's
    `LoadAnnotations`, which takes a mask's values for class indices, becomes `LoadMask`.
    """

    reader = staticmethod(read_segmentation_data)

    def __init__(self, *, pipeline: Sequence[Any] = (), **settings: Any) -> None:
        steps = [dict(type='LoadMask') if step.get('type') == 'LoadAnnotations' else step for step in pipeline]
        super().__init__(pipeline=steps, **settings)

    def describe(self, record: MaskedImage) -> dict:
        return dict(
            img_path=str(record.image),
            seg_map_path=str(record.mask),
            mask_reading=(
                self.index.legend,
                record,
                self._metainfo['classes'],
                dict(self._metainfo.get('aliases', ())),
            ),
            seg_fields=[],
        )


@TRANSFORMS.register_module()
class LoadMask(BaseTransform):
    """Load `gt_seg_map` for a sample of `MaskedImages`."""

    def transform(self, results: dict) -> dict:
        legend, *reading = results.pop('mask_reading')
        results['gt_seg_map'] = legend.read(*reading)
        results['seg_fields'].append('gt_seg_map')
        return results
