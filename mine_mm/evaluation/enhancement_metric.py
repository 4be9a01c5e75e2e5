"""The one evaluator of every enhancer."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmagic.registry import METRICS
from mmengine.evaluator import BaseMetric

from .image_quality import blind_scores, mean_scores, psnr, reference_scores


@METRICS.register_module()
class EnhancementMetric(BaseMetric):
    """Means over the images, on whole 8-bit outputs. PSNR and SSIM need references, and NIQE and BRISQUE do not.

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
            enhanced = sample['output']['pred_img'].cpu().permute(1, 2, 0).numpy()
            scores = blind_scores(enhanced)
            if 'gt_img' in sample:
                reference, given = (sample[key].cpu().permute(1, 2, 0).numpy() for key in ('gt_img', 'input'))
                scores = reference_scores(enhanced, reference) | scores | dict(input_PSNR=float(psnr(reference, given)))
            self.results.append((sample['img_path'], scores))

    def compute_metrics(self, results: list[tuple[str, dict[str, float]]]) -> dict[str, float]:
        metrics = mean_scores([scores for _, scores in results])
        if self.out_dir:
            text = json.dumps(dict(metrics=metrics, images=dict(results)), indent=2, ensure_ascii=False)
            Path(self.out_dir, 'metrics.json').write_text(text, encoding='utf-8')
        return metrics
