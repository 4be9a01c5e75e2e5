"""Scoring an enhancer with mmagic's PSNR, SSIM and NIQE."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmagic.evaluation.metrics import niqe, psnr, ssim
from mmagic.registry import METRICS
from mmengine.evaluator import BaseMetric

NIQE_BLOCK = 96


def _niqe(image: np.ndarray) -> float:
    """NIQE fits a Gaussian to the image's blocks. It is NaN with fewer than two, or with no texture in them."""
    if (image.shape[1] // NIQE_BLOCK) * (image.shape[2] // NIQE_BLOCK) < 2:
        return np.nan
    try:
        with np.errstate(all='ignore'):
            return float(niqe(image, crop_border=0, input_order='CHW', convert_to='y'))
    except np.linalg.LinAlgError:
        return np.nan


@METRICS.register_module()
class EnhancementMetric(BaseMetric):
    """Means over the images, on whole 8-bit colour outputs. PSNR and SSIM need references, and NIQE does not.

    `input_PSNR` is that of what the network was given.

    Args:
        out_dir: Where to leave `metrics.json`, with each image's scores.
    """

    default_prefix = ''

    def __init__(self, *, out_dir: str | None = None) -> None:
        super().__init__()
        self.out_dir = out_dir

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            enhanced = sample['output']['pred_img'].cpu().numpy()  # BGR, (3, H, W)
            scores = {}
            if 'gt_img' in sample:
                pair = sample['gt_img'].cpu().numpy(), enhanced
                scores = dict(PSNR=float(psnr(*pair, input_order='CHW')), SSIM=float(ssim(*pair, input_order='CHW')))
                scores['input_PSNR'] = float(psnr(pair[0], sample['input'].cpu().numpy(), input_order='CHW'))
            scores['NIQE'] = _niqe(enhanced)
            self.results.append((sample['img_path'], {name: v for name, v in scores.items() if not np.isnan(v)}))

    def compute_metrics(self, results: list[tuple[str, dict[str, float]]]) -> dict[str, float]:
        columns = {
            name: [row[name] for _, row in results if name in row] for name in ('PSNR', 'SSIM', 'NIQE', 'input_PSNR')
        }
        metrics = {name: float(np.mean(column)) for name, column in columns.items() if column}
        if self.out_dir:
            text = json.dumps(dict(metrics=metrics, images=dict(results)), indent=2, ensure_ascii=False)
            Path(self.out_dir, 'metrics.json').write_text(text, encoding='utf-8')
        return metrics
