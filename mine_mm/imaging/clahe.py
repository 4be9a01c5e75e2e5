"""Contrast-limited adaptive histogram equalisation."""

import cv2
import numpy as np


def equalise(bgr: np.ndarray, *, clip_limit: float = 2.0, tiles: int = 8) -> np.ndarray:
    """Equalise the luma in `tiles` x `tiles` regions, and keep the colours."""
    luma, *chroma = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb))
    luma = cv2.createCLAHE(clip_limit, (tiles, tiles)).apply(luma)
    return cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2BGR)
