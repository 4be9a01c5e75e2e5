"""mmsegmentation's `browse_dataset` hands OpenCV a transposed image to write on, which OpenCV refuses."""

from functools import cache
from typing import Any

import numpy as np
from mmseg.visualization import SegLocalVisualizer


@cache
def repair() -> None:
    stock = SegLocalVisualizer._draw_sem_seg

    def draw_sem_seg(self: Any, image: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        return stock(self, np.ascontiguousarray(image), *args, **kwargs)

    SegLocalVisualizer._draw_sem_seg = draw_sem_seg
