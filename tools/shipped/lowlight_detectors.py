"""A detector's AP50 on a split, on the frames as they are and on each enhancer's results."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from rich.progress import track

import mine_mm.det  # noqa: F401  (the repairs)
from mine_mm.apis import Detections, Inferencer
from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image
from mine_mm.evaluation.box_matching import ImageResult
from mine_mm.evaluation.detection_scores import score_classes

DETR, DETR_PERSON = 'facebook/detr-resnet-50', 1  # COCO's number for the class
Detector = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]  # boxes, labels and scores


def _ours(model: str) -> tuple[Detector, Sequence[str]]:
    inferencer = Inferencer(model, score_thr=0.001)

    def detect(bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        (found,) = inferencer(bgr)
        assert isinstance(found, Detections)
        return found.boxes, found.labels, found.scores

    return detect, inferencer.description.classes


def _detr() -> tuple[Detector, Sequence[str]]:
    from transformers import AutoImageProcessor, DetrForObjectDetection

    network = DetrForObjectDetection.from_pretrained(DETR)
    processor = AutoImageProcessor.from_pretrained(DETR, size=dict(shortest_edge=640, longest_edge=640))

    @torch.no_grad()
    def detect(bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        found = network(**processor(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), return_tensors='pt'))
        centres, sizes = np.split(found.pred_boxes[0].numpy() * np.tile(bgr.shape[1::-1], 2), 2, axis=1)
        scores = found.logits[0].softmax(1)[:, DETR_PERSON].numpy()
        return np.hstack([centres - sizes / 2, centres + sizes / 2]), np.zeros(len(scores), int), scores

    return detect, ['person']


def main(model: str, data: Path, enhancers: Sequence[str], split: str, every: int) -> None:
    detect, names = _detr() if model == DETR else _ours(model)
    records = read_detection_data(data).splits[split][::every]
    for name in enhancers:
        enhancer, results = None if name == 'none' else Inferencer(name), []
        for record in track(records, name, transient=True):
            picture, known = read_image(record.image), [box for box in record.boxes if box.label in names]
            boxes = np.array([box[1:5] for box in known]).reshape(-1, 4)
            labels = np.array([names.index(box.label) for box in known], int)
            found = detect(enhancer(picture)[0].draw() if enhancer else picture)
            results.append(ImageResult('', boxes, labels, np.zeros(len(known), bool), *found))
        scored = [each for each in score_classes(results, names) if each.num_objects]
        print(f'{name}, {len(results)} frames:', *(f'{c.name} {c.ap_by_iou[0]:.3f} ({c.num_objects})' for c in scored))


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model', help=f'one of ours, or {DETR}, which is downloaded and run at 640 pixels')
    parser.add_argument('data', type=Path)
    parser.add_argument('--enhancers', nargs='+', default=['none', 'lowlight'])
    parser.add_argument('--split', default='val')
    parser.add_argument('--every', type=int, default=1, help='score only every such frame')
    main(**vars(parser.parse_args()))
