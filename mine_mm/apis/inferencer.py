"""One interface to every pipeline, from a checkpoint or an exported folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from mine_mm.data.records import BadFile, Problem
from mine_mm.data.threads import cores, in_parallel
from mine_mm.errors import UserError
from mine_mm.imaging.classical import CLASSICAL
from mine_mm.runtime import ExportedModel, Result
from mine_mm.runtime.backends import share_cores
from mine_mm.runtime.devices import GRAPH_ONLY, has_provider, kind_of
from mine_mm.runtime.model import Model
from mine_mm.runtime.named import SHIPPED, ClassicalModel, is_classical, is_shipped, model_path
from mine_mm.runtime.shipped import open_shipped

from .inputs import Input, OnProblem, Picture, expand, is_video, pictures_of

MOST_BYTES_HELD = 2 << 30
MANY_FILES = 32  # enough to repay opening a graph again, for threads that share the cores
MOST_PICTURES_AT_ONCE = 16


def _refuse(problem: Problem) -> None:
    raise BadFile(*problem)


def open_model(
    model: str | os.PathLike,
    *,
    image_size: int | None = None,
    exact: bool = False,
    device: str | None = None,
    **settings: Any,
) -> Model:
    """A shipped model runs as its graph, unless it is asked for what only its checkpoint can do."""
    path, given = model_path(model), [key for key, value in settings.items() if value]
    if is_classical(model):
        if given := given + ['image_size'] * bool(image_size) + ['device'] * (kind_of(device) != 'cpu'):
            raise UserError(f'{model} has no network, and takes no {given[0]}. Leave that out.')
        return ClassicalModel(str(model))
    if path.is_dir():
        if given:
            raise UserError(f'{path} is an export, so its {given[0]} is fixed. Leave that out, or name the checkpoint.')
        return ExportedModel(path, image_size=image_size, device=device, exact=exact)
    if not path.is_file():
        raise UserError(
            f'{path}: no such file or folder. Name a checkpoint, what `mine-mm export` wrote, or one of '
            f'{", ".join([*SHIPPED, *CLASSICAL])}.'
        )
    kind, has_torch = kind_of(device), find_spec('torch')
    if is_shipped(model) and not given:
        is_for_torch = has_torch and kind not in GRAPH_ONLY and (exact or not (kind == 'cpu' or has_provider(kind)))
        if not is_for_torch:
            return open_shipped(path, image_size=image_size, device=device, exact=exact)
    what = f'{model} with its {given[0]} set' if is_shipped(model) and given else f'The checkpoint {path}'
    if not has_torch:
        raise UserError(f'{what} needs the full install. Export it there, and name the folder.')
    if kind in GRAPH_ONLY:
        raise UserError(f'{what} runs on torch, which has no {device}. Export it, and name the folder.')
    from mine_mm.apis.checkpoint_model import CheckpointModel
    from mine_mm.apis.fast_models import fastest

    checkpoint = CheckpointModel(path, image_size=image_size, device=device, **settings)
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
        device: Such as `cpu`, `cuda:1` or `npu`; for an export or a shipped model also `tensorrt` or `openvino:GPU`.
            One that is not there is refused. By default a checkpoint takes a GPU if there is one, and the others the
            processor. The attribute of this name says which it is.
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
        self.description, self.device = self.model.description, str(self.model.device)
        self.score_thr = score_thr
        self.fps = fps
        self.fusion = None if fused else self.description.fusion
        self._tracks = None
        if track:
            if self.description.task != 'detection':
                raise UserError(f'Tracking follows boxes, and {model} is not a detector. Leave it out.')
            from .tracks import Tracks  # SciPy, which prediction alone does without

            self._tracks = Tracks(self.description.threshold or 0, score_thr, fps)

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
        found, is_long = expand(items, on_problem), False
        if isinstance(items, Sequence) and all(isinstance(item, str | os.PathLike) for item in items):
            files: list[Any] = list(found)  # only files are read ahead: a camera's array must not wait for the next
            found, is_long = iter(files), len(files) >= MANY_FILES or any(map(is_video, files))
        follow = self._tracks.run() if self._tracks else None
        for picture, result in self._predicted(pictures_of(found, self.fusion, on_problem, self.fps), is_long):
            result = follow(picture, result) if follow else result
            result.image, _, result.source, result.frame, result.seconds = picture
            yield result

    def _predicted(self, pictures: Iterable[Picture], is_long: bool) -> Iterator[tuple[Picture, Result]]:
        """In a long run, other threads predict while this one reads."""

        def predict(picture: Picture) -> tuple[Picture, Result]:
            return picture, self.model(picture.seen, score_thr=self._tracks.floor if self._tracks else self.score_thr)

        if not is_long:
            return map(predict, pictures)
        threads = min(cores(), MOST_PICTURES_AT_ONCE) if self.model.shares_cores else 1
        return in_parallel(predict, pictures, threads, partial(share_cores, threads))
