"""The precision and recall of `watch`'s helmet rule, for each person of a val split with people and helmets.

A labelled person has no helmet if the rule says so of the labelled boxes, and is known to be bare-headed if a
`no-helmet` box is at their top too. A flagged box is right at an IoU of 0.5.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torchvision.ops import box_iou

from mine_mm.apis import Detections, Inferencer
from mine_mm.data.detection import read_detection_data
from mine_mm.monitor.rules import Scene, without_helmet
from mine_mm.monitor.settings import Camera
from mine_mm.monitor.sources import Source


def main(model: str, data: Path) -> None:
    index, inferencer = (
        read_detection_data(data, classes=['person', 'helmet', 'no-helmet']),
        Inferencer(model, score_thr=0),
    )
    camera, counts = Camera('', Source('file', '', ''), [model]), np.zeros(6, int)
    for record in index.splits['val']:
        (found,) = inferencer(record.image)
        assert isinstance(found, Detections)
        true = Detections(
            image=found.image,
            classes=index.classes,
            boxes=np.array([box[1:5] for box in record.boxes]).reshape(-1, 4),
            scores=np.ones(len(record.boxes)),
            labels=np.array([index.classes.index(box.label) for box in record.boxes], int),
        )
        threshold = inferencer.description.threshold or 0
        bare, flagged = (torch.tensor(each.boxes[Scene(each, camera, threshold).no_helmet()]) for each in (true, found))
        matches = box_iou(bare, flagged) >= 0.5
        is_known = ~without_helmet(bare.numpy(), true.boxes[true.labels == 2])
        right = min(int(matches.any(0).sum()), int(matches.any(1).sum()))
        counts += [
            right,
            len(flagged),
            len(bare),
            sum(true.labels == 0),
            sum(is_known),
            sum(matches.any(1).numpy()[is_known]),
        ]
    right, flagged_count, bare_count, people, known, known_found = counts.tolist()
    print(f'Of {people} people, {bare_count} have no labelled helmet. {flagged_count} are flagged, {right} rightly.')
    print(f'Precision {right / max(flagged_count, 1):.2f}, recall {right / max(bare_count, 1):.2f}')
    print(f'Of the {known} who are labelled as bare-headed, {known_found} are flagged.')


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('data', type=Path)
    main(**vars(parser.parse_args()))
