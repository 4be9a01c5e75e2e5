"""One interface to every pipeline, from a checkpoint or an exported folder."""

import os
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

from mine_mm.data.records import BadFile, Problem
from mine_mm.errors import UserError
from mine_mm.imaging.classical import CLASSICAL
from mine_mm.runtime import ExportedModel, Result
from mine_mm.runtime.model import Model
from mine_mm.runtime.named import SHIPPED, ClassicalModel, is_classical, model_path

from .inputs import Input, OnProblem, expand, pictures_of

MOST_BYTES_HELD = 2 << 30


def _refuse(problem: Problem) -> None:
    raise BadFile(*problem)


def open_model(
    model: str | os.PathLike, *, image_size: int | None = None, exact: bool = False, **settings: Any
) -> Model:
    path, given = model_path(model), [key for key, value in settings.items() if value]
    if is_classical(model):
        if given := given + ['image_size'] * bool(image_size):
            raise UserError(f'{model} has no network, and takes no {given[0]}. Leave that out.')
        return ClassicalModel(str(model))
    if path.is_dir():
        if given:
            raise UserError(f'{path} is an export, so its {given[0]} is fixed. Leave that out, or name the checkpoint.')
        return ExportedModel(path, image_size=image_size, exact=exact)
    if not path.is_file():
        raise UserError(
            f'{path}: no such file or folder. Name a checkpoint, what `mine-mm export` wrote, or one of '
            f'{", ".join([*SHIPPED, *CLASSICAL])}.'
        )
    if not find_spec('torch'):
        raise UserError(f'{path} is a checkpoint, which needs the full install. Name an exported folder.')
    from mine_mm.apis.checkpoint_model import CheckpointModel
    from mine_mm.apis.fast_models import fastest

    checkpoint = CheckpointModel(path, image_size=image_size, **settings)
    return checkpoint if exact else fastest(checkpoint)


class Inferencer:
    """Predicts on a path, a BGR uint8 array, a folder or a video, or on any iterable of those.

    Args:
        model: A checkpoint, an exported folder, or the name of a shipped model or of a classical enhancer.
        score_thr: The cut for detections. By default, the one that training picked.
        image_size: Another longer side for the network's input.
        fused: For a fusing model: the inputs are fused already.
        fps: For a fusing model or for tracking: the rate of arrays, and of images that have no times.
        track: Give each detection an `id`, kept through a video, a folder's images, or the arrays of all calls.
        config: The config of a checkpoint that carries none. It is run as code.
        enhancer: An enhancer's checkpoint or name, to put before a model that trained without it.
        device: A checkpoint's. By default, a GPU if there is one.
        exact: Compute as `mine-mm test` does: in float32, padded as the config says. That is several times slower.
    """

    def __init__(
        self,
        model: str | os.PathLike,
        *,
        score_thr: float | None = None,
        image_size: int | None = None,
        fused: bool = False,
        fps: float | None = None,
        track: bool = False,
        config: str | None = None,
        enhancer: str | os.PathLike | None = None,
        device: str | None = None,
        exact: bool = False,
    ) -> None:
        if score_thr is not None and not 0 <= score_thr <= 1:
            raise UserError(f'The score threshold is {score_thr}. Make it 0 to 1.')
        self.model = open_model(
            model, image_size=image_size, exact=exact, config=config, enhancer=enhancer, device=device
        )
        self.description = self.model.description
        self.score_thr = score_thr
        self.fps = fps
        self.fusion = None if fused else self.description.fusion
        self._tracks = None
        if track:
            if self.description.task != 'detection':
                raise UserError(f'Tracking follows boxes, and {model} is not a detector. Leave it out.')
            from .tracks import Tracks  # SciPy, which prediction alone does without

            self._tracks = Tracks(self.model, score_thr, fps)

    def __call__(self, inputs: Input | Iterable[Input]) -> list[Result]:
        """A result for each image or frame. Each holds its picture, so use `stream` for many."""
        results, held = [], 0
        for result in self.stream(inputs):
            results.append(result)
            if result.source and (held := held + result.image.nbytes) > MOST_BYTES_HELD:
                raise UserError(f'The results hold over {MOST_BYTES_HELD >> 30} GB of pictures. Loop over `stream`.')
        return results

    def stream(self, inputs: Input | Iterable[Input], *, on_problem: OnProblem = _refuse) -> Iterator[Result]:
        """The same one by one, in constant memory. An unreadable file raises, or else goes to `on_problem`."""
        items = [inputs] if isinstance(inputs, str | os.PathLike) or not isinstance(inputs, Iterable) else inputs
        items = [inputs] if isinstance(inputs, np.ndarray) and inputs.ndim != 4 else items
        predict = self._tracks.run() if self._tracks else lambda each: self.model(each.seen, score_thr=self.score_thr)
        for picture in pictures_of(expand(items, on_problem), self.fusion, on_problem, self.fps):
            result = predict(picture)
            result.image, _, result.source, result.frame, result.seconds = picture
            yield result
