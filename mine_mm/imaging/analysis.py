"""The coal-rock paper's analysis of pictures: grey-level histograms, entropy and texture, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from mine_mm.imaging.draw import literal_text, resize_within
from mine_mm.imaging.entropy import entropy, histogram
from mine_mm.imaging.motion import grey, slope

HIGHLIGHT = 200  # the paper watches the levels from here up
SHOWN_SIDE = 640


class Analysis(NamedTuple):
    """`picture` and `texture_map` are reduced for showing. The figures are of the whole picture."""

    picture: np.ndarray
    texture_map: np.ndarray
    counts: np.ndarray
    figures: dict[str, float]


def analyse(bgr: np.ndarray) -> Analysis:
    """Texture is the length of the grey level's Sobel gradient, in levels a pixel."""
    levels, counts = grey(bgr), histogram(bgr)
    texture = slope(levels)
    figures = dict(
        entropy=entropy(counts),
        mean=cv2.mean(levels)[0],
        highlights=float(counts[HIGHLIGHT:].sum() / counts.sum()),
        texture=cv2.mean(texture)[0],
    )
    picture, texture_map = (resize_within(each, SHOWN_SIDE, SHOWN_SIDE) for each in (bgr, texture))
    return Analysis(picture, texture_map, counts, figures)


def compare(analyses: Sequence[Analysis], titles: Sequence[str]) -> Figure:
    """A column for each picture. Histograms share one scale, and so do texture maps."""
    brightest = max(1, *(float(np.percentile(each.texture_map, 99.5)) for each in analyses))
    with matplotlib.rc_context(literal_text()):
        figure = Figure(figsize=(3.6 * len(analyses), 7.5), layout='constrained')
        pictures, histograms, textures = figure.subplots(3, len(analyses), squeeze=False)
        for column, (each, title) in enumerate(zip(analyses, titles, strict=True)):
            pictures[column].imshow(each.picture[..., ::-1])
            pictures[column].set(title=title, xticks=[], yticks=[])
            histograms[column].sharey(histograms[0])
            histograms[column].stairs(each.counts / each.counts.sum(), fill=True)
            histograms[column].set(
                title=f'entropy {each.figures["entropy"]:.2f} bits', xlabel='grey level', xlim=(0, 256)
            )
            textures[column].imshow(each.texture_map, cmap='magma', vmin=0, vmax=brightest)
            textures[column].set(title=f'texture {each.figures["texture"]:.2f}', xticks=[], yticks=[])
        histograms[0].set_ylabel('share of pixels')
    return figure
