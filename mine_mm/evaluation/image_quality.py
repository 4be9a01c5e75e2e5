"""How good one picture is. Pictures are BGR grey levels, (H, W, 3)."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from mine_mm.compat import apply_mmagic, brisque_features

apply_mmagic()

from mmagic.evaluation.metrics import niqe, psnr, ssim  # noqa: E402

NIQE_BLOCK = 96
BRISQUE_SIDE = 14  # its window, at half size


def _niqe(image: np.ndarray) -> float:
    """NIQE fits a Gaussian to the image's blocks. It is NaN with fewer than two, or with no texture in them."""
    if (image.shape[0] // NIQE_BLOCK) * (image.shape[1] // NIQE_BLOCK) < 2:
        return np.nan
    try:
        return float(niqe(image, crop_border=0, convert_to='y'))
    except np.linalg.LinAlgError:
        return np.nan


@cache
def _brisque_model() -> Any:
    from brisque import BRISQUE

    brisque_features.repair()
    return BRISQUE(url=False)


def _brisque(image: np.ndarray) -> float:
    is_defined = brisque_features.has_brisque() and min(image.shape[:2]) >= BRISQUE_SIDE
    return float(_brisque_model().score(image[..., ::-1].astype(np.uint8))) if is_defined else np.nan


def reference_scores(image: np.ndarray, reference: np.ndarray) -> dict[str, float]:
    return dict(PSNR=float(psnr(reference, image)), SSIM=float(ssim(reference, image)))


def blind_scores(image: np.ndarray) -> dict[str, float]:
    """NIQE and BRISQUE, where they are defined. Lower is better."""
    with np.errstate(all='ignore'):
        scores = dict(NIQE=_niqe(image), BRISQUE=_brisque(image))
    return {name: value for name, value in scores.items() if np.isfinite(value)}


def mean_scores(rows: Sequence[dict[str, float]]) -> dict[str, float]:
    """Each score's mean over the pictures that have it."""
    names = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
