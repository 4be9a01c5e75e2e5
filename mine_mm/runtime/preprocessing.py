"""From a BGR picture to a graph's input, as the toolboxes' `Resize`, `Pad` and data preprocessors do it."""

import dataclasses
from collections.abc import Sequence

import cv2
import numpy as np

COARSEST_STRIDE = 32


@dataclasses.dataclass(frozen=True)
class Preprocessing:
    """The steps, in order. Sizes are (width, height).

    Args:
        size: What the picture is stretched to, or with `keep_ratio` fitted into, lying either way. None leaves it.
        canvas: What it is then padded to, on the right and below, with the BGR `pad_colour`. It never outgrows this.
        rgb, mean, std: The channels' order, and their normalisation in that order.
        divisor: What the sides are last padded to a multiple of, with the normalised `pad_value`.
    """

    size: Sequence[int] | None = None
    keep_ratio: bool = True
    canvas: Sequence[int] | None = None
    pad_colour: Sequence[float] = (0, 0, 0)
    rgb: bool = True
    mean: Sequence[float] = (0, 0, 0)
    std: Sequence[float] = (255, 255, 255)
    divisor: int = 1
    pad_value: float = 0

    def fitted(self, width: int, height: int) -> tuple[int, int]:
        if not self.size:
            return width, height
        if not self.keep_ratio:
            return self.size[0], self.size[1]
        scale = min(max(self.size) / max(width, height), min(self.size) / min(width, height))
        if self.canvas:
            scale = min(scale, self.canvas[0] / width, self.canvas[1] / height)
        return max(int(width * scale + 0.5), 1), max(int(height * scale + 0.5), 1)

    def at_size(self, side: int) -> Preprocessing:
        """The same with another longer side."""
        assert self.size
        factor = side / max(self.size)
        size, canvas = (each and [round(value * factor) for value in each] for each in (self.size, self.canvas))
        return dataclasses.replace(self, size=size, canvas=canvas)

    def with_least_padding(self) -> Preprocessing:
        """The same for a YOLOv8 that takes any size."""
        return _LeastPadding(**vars(self))

    def padded(self, fitted: tuple[int, int]) -> Sequence[int] | None:
        return self.canvas

    def __call__(self, bgr: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
        """The input, float32 (1, 3, H, W), and the size of the picture in it."""
        width, height = fitted = self.fitted(bgr.shape[1], bgr.shape[0])
        picture = cv2.resize(bgr, fitted)
        if canvas := self.padded(fitted):
            below, right = canvas[1] - height, canvas[0] - width
            picture = cv2.copyMakeBorder(picture, 0, below, 0, right, cv2.BORDER_CONSTANT, value=self.pad_colour)
            width, height = canvas
        batch = np.empty((1, 3, height + -height % self.divisor, width + -width % self.divisor), np.float32)
        batch[..., height:, :] = batch[..., width:] = self.pad_value
        channels = cv2.split(picture)[:: -1 if self.rgb else 1]
        for plane, channel, mean, std in zip(batch[0, :, :height, :width], channels, self.mean, self.std, strict=True):
            np.divide(np.subtract(channel, np.float32(mean), out=plane, dtype=np.float32), np.float32(std), out=plane)
        return batch, fitted


class _LeastPadding(Preprocessing):
    def padded(self, fitted: tuple[int, int]) -> Sequence[int] | None:
        return self.canvas and [side + -side % COARSEST_STRIDE for side in fitted]
