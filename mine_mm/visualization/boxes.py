"""Labelled or detected objects on a picture."""

from collections.abc import Sequence

import numpy as np

from mine_mm.imaging.draw import CELL_WIDTH, draw_boxes, resize_within


def draw_objects(
    image: np.ndarray, boxes: np.ndarray, labels: np.ndarray, names: Sequence[str], scores: np.ndarray | None = None
) -> np.ndarray:
    """The image at the size of a sheet's cell, so that names are legible whatever its own size."""
    picture = resize_within(image, CELL_WIDTH, CELL_WIDTH)
    texts = [names[label] + ('' if scores is None else f' {scores[i]:.2f}') for i, label in enumerate(labels)]
    return draw_boxes(picture, boxes * picture.shape[1] / image.shape[1], texts, labels.tolist())
