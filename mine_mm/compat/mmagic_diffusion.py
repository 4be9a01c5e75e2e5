"""``mmagic.models`` imports its diffusion models, which need the diffusers, transformers and mediapipe of 2023."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import NoReturn
from unittest.mock import patch

from mine_mm.errors import UserError

LEFT_OUT = (
    'apis.inferencers.controlnet_animation_inferencer',
    'datasets.transforms.albu_function',
    'models.archs.attention_injection',
    'models.editors.animatediff',
    'models.editors.disco_diffusion',
    'models.editors.fastcomposer',
    'models.editors.vico',
)


def _refusing_class(name: str) -> type:
    if name.startswith('_'):
        raise AttributeError(name)

    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise UserError(f"mmagic's {name} needs libraries that have no release for this Python. Choose another.")

    return type(name, (), {'__init__': refuse})


def _without_diffusers(name: str, stock: partial) -> object:
    if name != 'diffusers':
        return stock(name)
    return SimpleNamespace(**{part: ModuleType(part) for part in ('models', 'pipelines', 'schedulers')})


def repair() -> None:
    """Stand in for the modules that need them, and import the rest as if diffusers held nothing."""
    for name in LEFT_OUT:
        stand_in = ModuleType(f'mmagic.{name}')
        vars(stand_in).update(__getattr__=_refusing_class)
        sys.modules.setdefault(stand_in.__name__, stand_in)
    utils = import_module('mmagic.utils')
    with patch.object(utils, 'try_import', partial(_without_diffusers, stock=partial(utils.try_import))):
        import_module('mmagic.models')
