"""The enhancers that cannot be traced, as data transforms."""

from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.imaging.clahe import equalise
from mine_mm.imaging.classical import classical_enhancer


@TRANSFORMS.register_module()
class LuminanceCLAHE(BaseTransform):
    """Equalise the lightness of `img`. mmsegmentation's `CLAHE` takes each channel alone, which shifts colours."""

    def __init__(self, *, clip_limit: float = 2.0, tiles: int = 8) -> None:
        self.clip_limit = clip_limit
        self.tiles = tiles

    def transform(self, results: dict) -> dict:
        results['img'] = equalise(results['img'], clip_limit=self.clip_limit, tiles=self.tiles)
        return results


@TRANSFORMS.register_module()
class ClassicalEnhancer(BaseTransform):
    """Enhance `img` by one of `mine_mm.imaging.classical.CLASSICAL`."""

    def __init__(self, method: str) -> None:
        self.method = method

    def transform(self, results: dict) -> dict:
        results['img'] = classical_enhancer(self.method)(results['img'])
        return results
