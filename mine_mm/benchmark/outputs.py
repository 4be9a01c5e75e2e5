"""Another program's outputs, in place of a model's."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mine_mm.data.foreign_detections import read_detections
from mine_mm.data.images import read_image
from mine_mm.data.listing import list_folder
from mine_mm.data.lookup import ImageFinder, why_not_found
from mine_mm.data.records import BadFile
from mine_mm.errors import UserError
from mine_mm.runtime import Detections

from .cases import Condition
from .methods import Stage


def outputs_for(stage: Stage, condition: str, *, is_first: bool) -> Path | None:
    """A condition's outputs lie under its name. Those of the first may be the whole folder or file."""
    named = [stage.path / condition, stage.path / f'{condition}.json'] if condition else []
    return next((path for path in named if path.exists()), stage.path if is_first else None)


def enhanced_images(folder: Path, condition: Condition) -> Callable[[Any, np.ndarray], np.ndarray]:
    finder = ImageFinder(folder, list_folder(folder).images)

    def enhance(record: Any, picture: np.ndarray) -> np.ndarray:
        tail = record.image.relative_to(record.image.anchor).as_posix()
        if len(files := finder.find(tail, folder / 'list', None)) != 1:
            raise BadFile(folder, None, why_not_found(record.image.name, files))
        if (enhanced := read_image(files[0])).shape != picture.shape:
            sizes = (f'{each.shape[1]}x{each.shape[0]}' for each in (enhanced, picture))
            raise BadFile(files[0], None, 'is {}, and its input {}. Save it at that size.'.format(*sizes))
        return enhanced

    return enhance


def detections(path: Path, condition: Condition, names: Any) -> Callable[[Any, np.ndarray], Detections]:
    if condition.data.task != 'detection':
        raise UserError('Outputs are enhanced images or detections, and this suite scores masks. Name a model.')
    index = condition.data.index
    is_numbered = len(index.classes) == 1 or (index.format == 'yolo' and not condition.data.source.classes)
    found = read_detections(path, index, condition.records, names, index.classes if is_numbered else ())
    classes = (
        tuple(dict.fromkeys(each.label for some in found.values() for each in some)) or condition.data.index.classes
    )

    def detect(record: Any, picture: np.ndarray) -> Detections:
        some = sorted(found[record.image], key=lambda each: -each.score)
        return Detections(
            image=picture,
            classes=classes,
            boxes=np.array([each.box for each in some], np.float32).reshape(-1, 4),
            scores=np.array([each.score for each in some], np.float32),
            labels=np.array([classes.index(each.label) for each in some], int),
        )

    return detect
