"""Bringing what an earlier format stored up to date. Weights stay as they are, and only their description changes."""

from typing import Any

from torch import nn

from mine_mm.errors import UserError


def _part(holder: Any, key: str) -> dict:
    part = holder.get(key) if isinstance(holder, dict) else None
    return part if isinstance(part, dict) else {}


def upgrade_from_format_1(settings: Any) -> None:
    """Spell out, in a config, the two modules whose plain names have since come to mean the papers' forms."""
    model = _part(settings, 'model')
    if (head := _part(model, 'bbox_head')).get('type') in ('HATHead', 'mmdet.HATHead'):
        head['type'] = 'SlimHATHead'
    for network in (_part(model, 'generator'), _part(model, 'enhancer')):
        if network.get('type') in ('PFVnet', 'mmagic.PFVnet'):
            network.setdefault('forward_block', 'inverted_bottleneck')


def refuse_other_form(module: nn.Module, key: str, advice: str) -> None:
    """Stop a load in which the weight `key` has another shape. A toolbox's own loader would only warn, and go on."""
    module.register_load_state_dict_pre_hook(_ShapeCheck(key, advice))


class _ShapeCheck:
    def __init__(self, key: str, advice: str) -> None:
        self.key, self.advice = key, advice

    def __call__(self, module: nn.Module, weights: dict, prefix: str, *_: Any) -> None:
        given = weights.get(prefix + self.key)
        if given is not None and given.shape != module.get_parameter(self.key).shape:
            raise UserError(f'The weights do not fit this {type(module).__name__}. {self.advice}')
