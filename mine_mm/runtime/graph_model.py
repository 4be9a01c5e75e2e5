"""The steps around a network: from a picture to its input, and from its output to the picture's pixels."""

import dataclasses

import cv2
import numpy as np

from .backends import Network
from .description import Description
from .model import Model
from .preprocessing import Preprocessing


@dataclasses.dataclass(eq=False)
class GraphModel(Model):
    """`network` gives what an exported graph does."""

    description: Description
    preprocessing: Preprocessing
    network: Network
    device: str = 'cpu'

    @property
    def shares_cores(self) -> bool:
        return self.description.task == 'detection' and self.device in ('cpu', 'openvino:CPU')

    def detect(self, bgr: np.ndarray, score_thr: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        batch, fitted = self.preprocessing(bgr)
        found, labels = (output[0] for output in self.network(batch)[:2])
        return in_source_pixels(found[:, :4], fitted, bgr), found[:, 4], labels

    def segment(self, bgr: np.ndarray) -> np.ndarray:
        best, *others = self._maps(bgr)
        mask = np.zeros(bgr.shape[:2], np.uint8)
        for label, logits in enumerate(others, 1):  # several times as fast as argmax across planes
            np.copyto(mask, label, where=logits > best, casting='unsafe')
            best = np.maximum(best, logits)
        return mask

    def enhance(self, bgr: np.ndarray) -> np.ndarray:
        return np.stack(self._maps(bgr))

    def _maps(self, bgr: np.ndarray) -> list[np.ndarray]:
        """The graph's output planes, at the picture's size."""
        batch, (width, height) = self.preprocessing(bgr)
        return [cv2.resize(plane, bgr.shape[1::-1]) for plane in self.network(batch)[0][0, :, :height, :width]]


def in_source_pixels(boxes: np.ndarray, fitted: tuple[int, int], source: np.ndarray) -> np.ndarray:
    return boxes * np.tile(np.divide(source.shape[1::-1], fitted), 2)
