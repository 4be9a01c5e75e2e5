"""The models that go by a name: those in the package, and the classical enhancers."""

import os
from pathlib import Path

import numpy as np

from mine_mm.imaging.classical import CLASSICAL
from mine_mm.paths import user_path

from .description import Description
from .model import Model
from .preprocessing import Preprocessing

SHIPPED = ('lowlight', 'lowlight-zeroref', 'workers', 'smoke', 'dedust')
SHIPPED_FOLDER = Path(__file__).parents[1] / 'weights'


def _is_bare_name(model: str | os.PathLike, names: tuple[str, ...]) -> bool:
    """A user's own file or export of that name comes first. A folder of pictures called `smoke` does not."""
    return str(model) in names and not (os.path.isfile(model) or Path(model, 'model.json').is_file())


def is_classical(model: str | os.PathLike) -> bool:
    return _is_bare_name(model, tuple(CLASSICAL))


def is_shipped(model: str | os.PathLike) -> bool:
    return _is_bare_name(model, SHIPPED)


def model_path(model: str | os.PathLike) -> Path:
    """The checkpoint of a shipped model's name, or else the user's path."""
    return SHIPPED_FOLDER / f'{model}.pth' if is_shipped(model) else user_path(model)


def weights_setting(model: str | os.PathLike) -> str:
    """As a config names weights: a URL, or an absolute path."""
    return str(model if '://' in str(model) else model_path(model).absolute())


def enhancer_overrides(enhancer: str | os.PathLike) -> dict[str, str]:
    """The setting that puts a classical enhancer, a shipped one or a checkpoint before a model."""
    if is_classical(enhancer):
        return {'classical': str(enhancer)}
    return {'model.enhancer.checkpoint': weights_setting(enhancer)}


class ClassicalModel(Model):
    """A classical enhancer alone: a prefilter, with no network behind it."""

    def __init__(self, method: str) -> None:
        self.description = Description('enhancement', classical=method)

    def enhance(self, bgr: np.ndarray) -> np.ndarray:
        return Preprocessing()(bgr)[0][0]
