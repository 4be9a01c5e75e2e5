"""An exported folder as a model."""

from pathlib import Path

import cv2
import numpy as np

from mine_mm.errors import UserError

from .backends import Network, open_network
from .description import Description
from .model import Model


class ExportedModel(Model):
    """`image_size` is another longer side for a dynamic graph's input. `network` stands in for the folder's graph."""

    def __init__(self, folder: str | Path, *, image_size: int | None = None, network: Network | None = None) -> None:
        self.description = about = Description.read(Path(folder))
        assert about.preprocessing
        self.preprocessing = about.preprocessing
        if image_size and image_size != max(about.preprocessing.size or [0]):
            if not (about.dynamic and about.preprocessing.size):
                raise UserError(f'The input size of {folder} cannot be set. For a detector, export with --dynamic.')
            self.preprocessing = about.preprocessing.at_size(image_size)
        self.network = network or open_network(Path(folder), about.backend)

    def detect(self, bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        batch, fitted = self.preprocessing(bgr)
        found, labels = (output[0] for output in self.network(batch)[:2])
        return found[:, :4] * np.tile(np.divide(bgr.shape[1::-1], fitted), 2), found[:, 4], labels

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
