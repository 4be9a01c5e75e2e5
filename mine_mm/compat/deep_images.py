"""mmcv keeps the upper 8 of 16 bits, which leaves nothing of a 10- to 14-bit camera's picture.

Every toolbox's ``LoadImageFromFile`` decodes through ``imfrombytes``, so training sees what prediction does.
"""

import functools
from typing import Any

import mmcv
import numpy as np

from mine_mm.data.images import decode_if_deep

_imfrombytes = mmcv.imfrombytes


@functools.wraps(_imfrombytes)
def imfrombytes(content: bytes, flag: Any = 'color', channel_order: str = 'bgr', backend: Any = None) -> np.ndarray:
    if flag == 'color' and (bgr := decode_if_deep(content)) is not None:
        return bgr if channel_order == 'bgr' else bgr[..., ::-1].copy()
    return _imfrombytes(content, flag, channel_order, backend)


def repair() -> None:
    """Decode such files as `read_image` does. Other files, and masks, are left to mmcv."""
    mmcv.imfrombytes = mmcv.image.imfrombytes = mmcv.image.io.imfrombytes = imfrombytes
