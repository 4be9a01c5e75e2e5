"""The one evaluator of every segmentor."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch.nn.functional as F
from mmengine.evaluator import BaseMetric
from mmseg.registry import METRICS

from mine_mm.data.masks.polygons import IGNORED
from mine_mm.data.records import printable
from mine_mm.imaging.contacts import class_shares, contact_edges, contact_lines, mean_symmetric_distance
from mine_mm.visualization.tables import show_table

from .segmentation_scores import confusion_of, contact_labels, summarise


@dataclass(frozen=True)
class ImageScores:
    """`confusion` is (true, found). `contacts` is whether there is a true one and a found one."""

    confusion: np.ndarray
    loss: float
    contacts: tuple[bool, bool]
    distance: float | None
    line: dict[str, Any]


@METRICS.register_module()
class SegmentationMetric(BaseMetric):
    """mIoU, pixel accuracy and mean class accuracy (mPA), in percent as mmsegmentation gives them, and contacts.

    `contact_distance` is the mean over the images that have both a true and a found contact. `contacts_missed` and
    `contacts_false` count those that have only one. `val_loss` is the cross-entropy.

    Args:
        out_dir: Where to leave the table for each class, and each image's shares and contacts.
    """

    default_prefix = ''

    def __init__(self, *, out_dir: str | None = None) -> None:
        super().__init__()
        self.out_dir = out_dir

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        names, pair = self.dataset_meta['classes'], contact_labels(self.dataset_meta)
        for sample in data_samples:
            truth = sample['gt_sem_seg']['data']
            true, found = truth[0].cpu().numpy(), sample['pred_sem_seg']['data'][0].long().cpu().numpy()
            scored = true != IGNORED
            loss = np.nan
            if not self.out_dir and (logits := sample['seg_logits']['data'][None].float()).shape[1] == len(names):
                loss = float(F.cross_entropy(logits, truth.to(logits.device), ignore_index=IGNORED))
            edges = [contact_edges(mask, *pair) for mask in (true, np.where(scored, found, IGNORED)) if pair]
            contacts = (len(edges[0]) > 0, len(edges[1]) > 0) if pair else (False, False)
            distance = mean_symmetric_distance(*edges) if all(contacts) else None
            line: dict[str, Any] = dict(
                source=printable(sample['img_path']), shares=class_shares(found, names), contact_distance=distance
            )
            if self.out_dir:
                line['boundaries'] = [points.tolist() for points in contact_lines(found, *pair)] if pair else []
            self.results.append(ImageScores(confusion_of(true, found, len(names)), loss, contacts, distance, line))

    def compute_metrics(self, results: list[ImageScores]) -> dict[str, float]:
        metrics, columns = summarise(np.sum([result.confusion for result in results], axis=0))
        if self.dataset_meta.get('contact'):
            if distances := [result.distance for result in results if result.distance is not None]:
                metrics['contact_distance'] = float(np.mean(distances))
            for name, case in (('contacts_missed', (True, False)), ('contacts_false', (False, True))):
                metrics[name] = sum(result.contacts == case for result in results)
        if losses := [result.loss for result in results if not np.isnan(result.loss)]:
            metrics['val_loss'] = float(np.mean(losses))
        metrics = {name: float(value) for name, value in metrics.items()}
        if self.out_dir:
            self._write_report(Path(self.out_dir), metrics, columns, results)
        return metrics

    def _write_report(
        self, folder: Path, metrics: dict[str, float], columns: dict[str, np.ndarray], results: list[ImageScores]
    ) -> None:
        rows = {
            name: {
                title: None if np.isnan(column[label]) else float(column[label]) for title, column in columns.items()
            }
            for label, name in enumerate(self.dataset_meta['classes'])
        }
        folder.mkdir(parents=True, exist_ok=True)
        document = json.dumps(dict(metrics=metrics, classes=rows), indent=2, ensure_ascii=False)
        (folder / 'metrics.json').write_text(document, encoding='utf-8')
        lines = [json.dumps(result.line, ensure_ascii=False) + '\n' for result in results]
        (folder / 'contacts.jsonl').write_text(''.join(lines), encoding='utf-8')

        caption = f'{len(results)} images, in percent. Pixel accuracy is {metrics["accuracy"]:.1f}.'
        if 'contacts_missed' in metrics:
            distance = f'{metrics["contact_distance"]:.1f} pixels off, ' if 'contact_distance' in metrics else ''
            caption += f' Contacts: {distance}missed in {metrics["contacts_missed"]:.0f} images'
            caption += f' and false in {metrics["contacts_false"]:.0f}.'
        table = [(name, list(row.values())) for name, row in rows.items()]
        table.append(('mean', [None, metrics['mIoU'], metrics['mPA']]))
        show_table(folder / 'table.md', ['class', *columns], table, caption, digits=1)
