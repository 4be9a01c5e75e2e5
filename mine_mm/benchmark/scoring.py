"""Scoring one method under each condition, from the raw picture."""

import base64
import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mine_mm.checkpoints.format import stamp_of
from mine_mm.console import track
from mine_mm.data.records import printable
from mine_mm.data.replacing import replacing
from mine_mm.datasets.provenance import among
from mine_mm.errors import UserError
from mine_mm.imaging.draw import resize_within
from mine_mm.runtime import Detections, Enhancement, Result
from mine_mm.runtime.model import Model

from . import outputs
from .cases import Condition
from .methods import Method
from .tallies import DetectionTally, PictureTally, SegmentationTally

SHOWN, SHOWN_SIDE = 3, 400
BLIND, WITH_REFERENCE = {'NIQE', 'BRISQUE'}, {'PSNR', 'SSIM'}


def write_json(file: Path, value: Any) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as partial:
        partial.write_text(json.dumps(value), encoding='utf-8')


def score_method(method: Method, wanted: Mapping[Path, Condition], metrics: Sequence[str], first: str) -> None:
    """Write each condition's scores to its file. `first` is the name of the suite's first condition."""
    models = method.open()
    for model, stage, task in zip(models, (method.enhancer, method.model), ('enhancement', None), strict=True):
        task = task or next(iter(wanted.values())).data.task
        if model and stage and model.description.task != task:
            raise UserError(f'{stage.source} is for {model.description.task}, and its place is for {task}.')
    for file, condition in wanted.items():
        foreign = [
            outputs.outputs_for(s, condition.name, is_first=condition.name == first)
            for s in method.stages
            if s.is_outputs
        ]
        write_json(file, _score(method, models, condition, set(metrics), foreign) if all(foreign) else {})


def _score(
    method: Method, models: list[Model | None], condition: Condition, metrics: set[str], foreign: list[Any]
) -> dict[str, Any]:
    enhancer, model = models
    enhance: Any = (lambda _, picture: enhancer(picture).draw()) if enhancer else lambda _, picture: picture
    predict: Any = model and (lambda _, picture: model(picture, score_thr=0))
    if method.enhancer and method.enhancer.is_outputs:
        enhance = outputs.enhanced_images(foreign[0], condition)
    if method.model and method.model.is_outputs:
        predict = outputs.detections(foreign[-1], condition, method.model.classes)
    fusion = model.description.fusion if model else None
    if fusion and method.enhancer:
        raise UserError('The model takes fused frames, which an enhancer cannot go before. Drop the enhancer.')

    records, task = condition.records, condition.data.task
    tally: Any = predict and (DetectionTally if task == 'detection' else SegmentationTally)(condition.data.index)
    pictures = PictureTally(blind=bool(metrics & BLIND)) if metrics & (BLIND | WITH_REFERENCE) else None
    held = Method(method.held).open()[0] if pictures else None
    places, shown = set(np.linspace(0, len(records) - 1, SHOWN + 2)[1:-1].round().tolist()), {}
    for place, record in enumerate(track(records, f'Scoring {condition.name}')):
        frame, seen = condition.pictures(record, fusion)
        seen = enhance(record, seen)
        result = predict(record, seen) if predict else Enhancement(image=frame, enhanced=seen)
        if pictures:
            pictures.add(held(seen).draw() if held else seen, condition.reference(record))
        if tally:
            tally.add(record, result)
        if place in places:
            shown[place] = printable(record.image.name), dataclasses.replace(result, image=frame if fusion else seen)

    scores = tally.finish() if tally else dict(metrics={})
    scores['metrics'] = (pictures.finish() if pictures else {}) | scores['metrics']
    threshold = scores['metrics'].get('threshold', 0)
    scores['pictures'] = [(name, thumbnail(result, threshold)) for name, result in shown.values()]
    scores['trained_on'] = max(
        sum(among((record.image for record in records), stamp_of(getattr(each, 'checkpoint', {})).get('trained_on')))
        for each in models
    )
    return scores


def thumbnail(result: Result, threshold: float) -> str:
    """A JPEG, in base64. Boxes are drawn after reducing, so that their names stay legible."""
    if isinstance(result, Detections):
        small, kept = resize_within(result.image, SHOWN_SIDE, SHOWN_SIDE), result.scores >= threshold
        boxes = result.boxes[kept] * small.shape[1] / result.image.shape[1]
        result = dataclasses.replace(
            result, image=small, boxes=boxes, scores=result.scores[kept], labels=result.labels[kept]
        )
    picture = resize_within(result.draw(), SHOWN_SIDE, SHOWN_SIDE)
    return base64.b64encode(cv2.imencode('.jpg', picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()).decode()
