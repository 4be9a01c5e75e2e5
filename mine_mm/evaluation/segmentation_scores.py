"""Scoring masks, with no toolbox."""

import numpy as np

from mine_mm.data.masks.polygons import IGNORED


def contact_labels(metainfo: dict) -> list[int]:
    """The labels of the two classes whose contact is traced, or none."""
    return [metainfo['classes'].index(name) for name in metainfo.get('contact') or ()]


def confusion_of(true: np.ndarray, found: np.ndarray, num_classes: int) -> np.ndarray:
    scored = true != IGNORED
    pairs = true[scored].astype(int) * num_classes + found[scored]
    return np.bincount(pairs, minlength=num_classes**2).reshape(num_classes, -1)


def summarise(confusion: np.ndarray) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """The means, and the columns for each class, in percent."""
    right, true, found = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    with np.errstate(invalid='ignore'):
        overlaps, recalls = 100 * right / (true + found - right), 100 * right / true
        means = dict(mIoU=np.nanmean(overlaps), accuracy=100 * right.sum() / true.sum(), mPA=np.nanmean(recalls))
        return means, {'true share': 100 * true / true.sum(), 'IoU': overlaps, 'accuracy': recalls}
