"""A detector's AP50 on a split of `mine-cctv`: whole, and for its underground, surface and infrared frames apart."""

import argparse
import csv
from pathlib import Path

import numpy as np

import mine_mm.det  # noqa: F401  (the repairs)
from mine_mm.apis import Detections, Inferencer
from mine_mm.data.detection import read_detection_data
from mine_mm.evaluation.box_matching import ImageResult
from mine_mm.evaluation.detection_scores import score_classes


def main(model: str, data: Path, split: str, image_size: int | None) -> None:
    index, inferencer = read_detection_data(data), Inferencer(model, score_thr=0.001, image_size=image_size)
    names = list(dict.fromkeys([*inferencer.description.classes, *index.classes]))
    with (data / 'frames.tsv').open(encoding='utf-8') as file:
        frames = {row['image']: row for row in csv.DictReader(file, delimiter='\t')}
    groups: dict[str, list[ImageResult]] = dict(all=[], underground=[], surface=[], infrared=[])
    for record in index.splits[split]:
        (found,) = inferencer(record.image)
        assert isinstance(found, Detections)
        boxes = np.array([box[1:5] for box in record.boxes]).reshape(-1, 4)
        labels = np.array([names.index(box.label) for box in record.boxes], int)
        result = ImageResult('', boxes, labels, np.zeros(len(boxes), bool), found.boxes, found.labels, found.scores)
        frame = frames[record.image.name]
        for group in ('all', frame['place'], *['infrared'] * int(frame['infrared'])):
            groups[group].append(result)
    for group, results in groups.items():
        scored = [each for each in score_classes(results, names) if each.num_objects] if results else []
        print(f'{group}, {len(results)} frames:', *(f'{c.name} {c.ap_by_iou[0]:.3f} ({c.num_objects})' for c in scored))


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('data', type=Path)
    parser.add_argument('--split', default='val')
    parser.add_argument('--image-size', type=int)
    main(**vars(parser.parse_args()))
