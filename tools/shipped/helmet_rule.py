"""The precision and recall of `watch`'s helmet rule on single pictures, against labelled bare heads, at an IoU of 0.5.

Data that labels no bare heads gives how often the rule fires, and how often that is on a labelled helmet.
"""

import argparse
from collections import Counter
from pathlib import Path

import torch
from torchvision.ops import box_iou

from mine_mm.apis import Detections, Inferencer
from mine_mm.data.detection import read_detection_data
from mine_mm.monitor.rules import Scene
from mine_mm.monitor.settings import Camera
from mine_mm.monitor.sources import Source

ON_A_HELMET = 0.25  # the IoU of a head's box with that of the helmet on it is about 0.6


def main(model: str, data: Path, split: str, score_thr: float | None) -> None:
    inferencer = Inferencer(model, score_thr=score_thr)
    threshold = score_thr or inferencer.description.threshold or 0
    camera, records = Camera('', Source('file', '', ''), [model]), read_detection_data(data).splits[split]
    counts: Counter[str] = Counter()
    for record, found in zip(records, inferencer.stream(each.image for each in records), strict=True):
        assert isinstance(found, Detections)
        flagged = torch.from_numpy(found.boxes[Scene(found, camera, threshold).no_helmet()])
        heads, helmets = (
            torch.tensor([box[1:5] for box in record.boxes if box.label == name]).reshape(-1, 4)
            for name in ('head', 'helmet')
        )
        matches = box_iou(heads, flagged) >= 0.5
        counts.update(
            right=min(int(matches.any(0).sum()), int(matches.any(1).sum())),
            flagged=len(flagged),
            heads=len(heads),
            helmets=len(helmets),
            taken=int((box_iou(helmets, flagged) >= ON_A_HELMET).any(1).sum()),
            images=bool(len(flagged)),
        )
    print(f'It fires in {counts["images"]} of {len(records)} images, on {counts["flagged"]} heads.')
    print(f'{counts["taken"]} of {counts["helmets"]} labelled helmets are flagged as bare heads.')
    if counts['heads']:
        precision, recall = (counts['right'] / max(counts[name], 1) for name in ('flagged', 'heads'))
        print(f'Of {counts["heads"]} labelled bare heads: precision {precision:.3f}, recall {recall:.3f}')


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('data', type=Path)
    parser.add_argument('--split', default='test')
    parser.add_argument('--score-thr', type=float)
    main(**vars(parser.parse_args()))
