"""A user's folder of images, paired or not, as an mmagic data set."""

from collections.abc import Sequence
from typing import Any

from mmagic.registry import DATASETS

from mine_mm.config.toolboxes import loading_references
from mine_mm.data.pairs import read_image_data
from mine_mm.data.records import ImagePair
from mine_mm.datasets.base import FolderDataset


@DATASETS.register_module()
class ImagePairs(FolderDataset):
    """Gives `img_path` and, where there is a reference, `gt_path`.

    With a `degradation`, both are the clean image, and the transform makes the input from it.
    """

    reader = staticmethod(read_image_data)

    def __init__(self, *, pipeline: Sequence[Any] = (), **settings: Any) -> None:
        makes_pairs = pipeline and settings.get('degradation') and settings.get('test_mode')
        super().__init__(pipeline=loading_references(pipeline) if makes_pairs else pipeline, **settings)

    def describe(self, record: ImagePair) -> dict:
        image, reference = record
        if self.degraded:
            image = reference = reference or image
        return dict(key=image.stem, img_path=str(image), **(dict(gt_path=str(reference)) if reference else {}))
