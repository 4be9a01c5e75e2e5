"""An alarm's drawn picture, and the labels that its clean one gets if the alarm proves false."""

from typing import Any

import cv2
import numpy as np

from mine_mm.runtime import Detections, Result

from .rule_settings import RuleSettings
from .settings import Camera


def drawn(found: Result, rule: RuleSettings, camera: Camera) -> np.ndarray:
    picture = found.draw()
    for name, shapes in ((rule.zone, camera.zones), (rule.line, camera.lines)):
        if name is not None:
            corners = (shapes[name] * picture.shape[1::-1]).round().astype(np.int32)
            cv2.polylines(picture, [corners], True, (0, 0, 255), 2, cv2.LINE_AA)
    return picture


def labels_if_false(
    found: Result, culprits: np.ndarray, rule: RuleSettings, model: str, threshold: float
) -> dict[str, Any]:
    """The frame's other detections, since an unlabelled person would be learnt as background.

    There are none where the alarm does not tell which boxes are wrong: one that is missing, one of a crowd, or a mask.
    """
    if not isinstance(found, Detections) or rule.when in ('absent', 'more_than'):
        return dict(model=model)
    is_kept = found.scores >= threshold
    is_kept[culprits] = False
    return dict(model=model, classes=found.classes, detections=found.only(is_kept).to_json()['detections'])
