"""mmdet's `analyze_results` stops unless the training pipeline loads images with `LoadImageFromFile` itself."""

from collections.abc import Sequence
from functools import cache

import mmdet.datasets


@cache
def repair() -> None:
    """The script wants the boxes in source pixels, so the plain loader stands for any other."""
    stock = mmdet.datasets.get_loading_pipeline

    def get_loading_pipeline(pipeline: Sequence[dict]) -> list[dict]:
        is_plain = any(step['type'] in ('LoadImageFromFile', 'mmdet.LoadImageFromFile') for step in pipeline)
        return stock(pipeline if is_plain else [dict(type='LoadImageFromFile'), *pipeline])

    mmdet.datasets.get_loading_pipeline = get_loading_pipeline
