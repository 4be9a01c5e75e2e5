"""Reading the weights of a YOLOv8 detector that Ultralytics saved, without that package.

Such a file is a pickled model. It is read as a tree of inert stand-ins, which is checked against our own YOLOv8.
"""

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from mmengine.registry import MODELS, DefaultScope
from torch import Tensor, nn

from mine_mm.checkpoints.weights import load_what_fits, widened_class_branch
from mine_mm.compat.checkpoints import read_checkpoint
from mine_mm.compat.unpickler import StandIn, StandInUnpickler
from mine_mm.errors import UserError

# A saved model's layers in order: the class, the layers that feed it (-1 is the one before), and our name for it.
LAYERS: tuple[tuple[str, int | list[int], str], ...] = (
    ('Conv', -1, 'backbone.stem'),
    ('Conv', -1, 'backbone.stages.0.0'),
    ('C2f', -1, 'backbone.stages.0.1'),
    ('Conv', -1, 'backbone.stages.1.0'),
    ('C2f', -1, 'backbone.stages.1.1'),
    ('Conv', -1, 'backbone.stages.2.0'),
    ('C2f', -1, 'backbone.stages.2.1'),
    ('Conv', -1, 'backbone.stages.3.0'),
    ('C2f', -1, 'backbone.stages.3.1'),
    ('SPPF', -1, 'backbone.sppf'),
    ('Upsample', -1, ''),
    ('Concat', [-1, 6], ''),
    ('C2f', -1, 'neck.top_down_middle'),
    ('Upsample', -1, ''),
    ('Concat', [-1, 4], ''),
    ('C2f', -1, 'neck.top_down_fine'),
    ('Conv', -1, 'neck.downsample_fine'),
    ('Concat', [-1, 12], ''),
    ('C2f', -1, 'neck.bottom_up_middle'),
    ('Conv', -1, 'neck.downsample_middle'),
    ('Concat', [-1, 9], ''),
    ('C2f', -1, 'neck.bottom_up_coarse'),
    ('Detect', [15, 18, 21], 'bbox_head'),
)
# Our names for the parts of each class that may occur. Parts that are not listed keep their names.
PARTS: dict[str, dict[str, str]] = {
    'Conv': {'act': 'activate'},
    'C2f': {'cv1': 'expand', 'm': 'blocks', 'cv2': 'fuse'},
    'Bottleneck': {'cv1': 'conv1', 'cv2': 'conv2'},
    'SPPF': {'cv1': 'reduce', 'm': 'pool', 'cv2': 'fuse'},
    'Detect': {'cv2': 'box_branches', 'cv3': 'class_branches'},
    **{kind: {} for kind in ('DFL', 'Sequential', 'ModuleList', 'Conv2d', 'BatchNorm2d', 'SiLU', 'MaxPool2d')},
}
# Settings that change the output but no weight's shape: the saved name, and ours.
SETTINGS: dict[str, dict[str, str]] = {
    'Conv2d': {'stride': 'stride', 'padding': 'padding', 'dilation': 'dilation'},
    'BatchNorm2d': {'eps': 'eps'},
    'MaxPool2d': {'kernel_size': 'kernel_size'},
    'Bottleneck': {'add': 'residual'},
}
SCALES = {16: 'n', 32: 's', 48: 'm'}  # by the channels of the first layer
MOST_PARTS = 2000  # in one layer: far above any real one, and an end to a file whose parts contain themselves


class _UnsupportedError(Exception):
    """The model is not a YOLOv8 detector. The message says how it differs."""


def convert(path: Path) -> dict[str, Any]:
    """Return a checkpoint for our YOLOv8, with the classes and the scale under ``meta``."""
    saved = read_checkpoint(path, unpickler=StandInUnpickler)
    model = saved.get('ema') or saved.get('model')  # Ultralytics itself predicts with the average, if there is one.
    if not isinstance(model, StandIn) or not model.name.startswith('ultralytics.'):
        raise UserError(f'{path} holds no Ultralytics model. Name a file that Ultralytics saved, such as best.pt.')
    try:
        return _convert_model(model)
    except _UnsupportedError as error:
        raise UserError(
            f'{path} cannot be converted: {error}. Name a stock YOLOv8 detection model of scale n, s or m.'
        ) from error
    except (AttributeError, LookupError, TypeError, RecursionError) as error:
        raise UserError(f'{path} is not laid out as Ultralytics saves a model ({error!r}). Save it again.') from error


def _convert_model(model: StandIn) -> dict[str, Any]:
    parts = _parts_by_our_name(model)
    weights = {
        f'{name}.{key}': value.detach().float() if value.is_floating_point() else value
        for name, part in parts.items()
        for key, value in {**part.state['_parameters'], **part.state['_buffers']}.items()
        if isinstance(value, Tensor)
    }
    if 'backbone.stem.bn.weight' not in weights:
        raise _UnsupportedError('its batch norms have been fused into its convolutions')
    weights['bbox_head.bins'] = weights.pop('bbox_head.dfl.conv.weight').flatten()

    names = model.state['names']
    classes = tuple(str(names[index]) for index in range(len(names)))
    channels = len(weights['backbone.stem.bn.weight'])
    if not (scale := SCALES.get(channels)):
        raise _UnsupportedError(f'its first layer has {channels} channels, which is another scale')
    ours = _build_yolov8(scale, len(classes), widened_class_branch(weights))
    if not (fit := load_what_fits(ours, weights)):
        raise _UnsupportedError(f"its weights are not YOLOv8{scale}'s: {fit.describe()}")
    _check_settings(parts, ours)
    return dict(state_dict=weights, meta=dict(dataset_meta=dict(classes=classes), model_scale=scale))


def _kind(part: StandIn) -> str:
    return part.name.rpartition('.')[2]


def _parts_by_our_name(model: StandIn) -> dict[str, StandIn]:
    if _kind(model) != 'DetectionModel':
        raise _UnsupportedError(f'it is a {_kind(model)}')
    layers = list(model.state['_modules']['model'].state['_modules'].values())
    parts: dict[str, StandIn] = {}
    for index, (layer, (kind, inputs, name)) in enumerate(zip(layers, LAYERS, strict=False)):
        if (_kind(layer), layer.state['f']) != (kind, inputs):
            found = f'{_kind(layer)} fed by {layer.state["f"]}'
            raise _UnsupportedError(f'its layer {index} is {found}, where YOLOv8 has {kind} fed by {inputs}')
        if name:
            parts.update(islice(_walk(name, layer), MOST_PARTS))
    if len(layers) != len(LAYERS):
        raise _UnsupportedError(f'it has {len(layers)} layers, and YOLOv8 has {len(LAYERS)}')
    return parts


def _walk(name: str, part: StandIn) -> Iterator[tuple[str, StandIn]]:
    if _kind(part) not in PARTS:
        raise _UnsupportedError(f'it has a {_kind(part)} at {name}, which YOLOv8 has not')
    yield name, part
    for key, child in part.state['_modules'].items():
        yield from _walk(f'{name}.{PARTS[_kind(part)].get(key, key)}', child)


def _build_yolov8(scale: str, num_classes: int, class_channels: int | None) -> nn.Module:
    import_module('mine_mm.det')  # as a config's `custom_imports` would
    parts: dict[str, dict] = dict(
        backbone=dict(type='YOLOv8Backbone'),
        neck=dict(type='YOLOv8PAFPN'),
        bbox_head=dict(type='YOLOv8Head', num_classes=num_classes, class_channels=class_channels),
    )
    with DefaultScope.overwrite_default_scope('mmdet'):
        return nn.ModuleDict({name: MODELS.build(dict(part, scale=scale)) for name, part in parts.items()})


def _check_settings(parts: dict[str, StandIn], ours: nn.Module) -> None:
    for name, module in ours.named_modules():
        if name in parts:
            for saved_key, our_key in SETTINGS.get(_kind(parts[name]), {}).items():
                found, wanted = parts[name].state[saved_key], getattr(module, our_key)
                if found != wanted:
                    raise _UnsupportedError(f'its {name} has {saved_key}={found}, where YOLOv8 has {wanted}')
