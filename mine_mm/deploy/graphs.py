"""Having MMDeploy write a model's graph, and the files that its own interfaces read."""

import copy
import logging
import pprint
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmdeploy.apis.core.pipeline_manager import no_mp
from mmdeploy.apis.onnx import export
from mmdeploy.backend.sdk.export_info import export2SDK
from mmdeploy.codebase import import_codebase
from mmdeploy.utils import get_backend, get_codebase, get_dynamic_axes, get_root_logger
from mmengine.config import Config
from mmengine.registry import DefaultScope

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.config.step_settings import TYPES, prefilter_steps
from mine_mm.console import without_logged_warnings
from mine_mm.errors import UserError
from mine_mm.runtime.backends import GRAPH_FILES

from .checking import traced_picture

ONNX_FILE = GRAPH_FILES['onnxruntime']


def write_onnx(model: CheckpointModel, deploy: Config, folder: Path, inputs: np.ndarray) -> None:
    get_root_logger().setLevel(logging.ERROR)
    settings, metas = deploy.onnx_config, None
    if model.description.task != 'enhancement':
        with DefaultScope.overwrite_default_scope(model.scope), without_logged_warnings():  # on MMDeploy's scopes
            import_codebase(get_codebase(deploy))
        metas = dict(data_samples=model.batch(traced_picture())['data_samples'], mode='predict')
    with no_mp(), warnings.catch_warnings():
        warnings.simplefilter('ignore')  # the tracer's doubts; the check that follows settles them
        export(
            copy.deepcopy(model.network).to('cpu', memory_format=torch.contiguous_format),
            torch.from_numpy(inputs),
            str(folder / Path(ONNX_FILE).stem),
            backend=get_backend(deploy).value,
            input_metas=metas,
            context_info=dict(deploy_cfg=deploy),
            input_names=settings.input_names,
            output_names=settings.output_names,
            opset_version=settings.opset_version,
            dynamic_axes=get_dynamic_axes(deploy),
            keep_initializers_as_inputs=False,
        )


def convert(backend: str, folder: Path) -> None:
    """Make the back end's graph from the ONNX one."""
    if backend == 'openvino':  # MMDeploy's own conversion needs tools that OpenVINO has dropped
        import openvino

        graph = openvino.convert_model(folder / ONNX_FILE)
        openvino.save_model(graph, folder / GRAPH_FILES[backend], compress_to_fp16=False)


def require_backend(backend: str) -> None:
    if not find_spec(backend):
        raise UserError(f'The back end {backend} is not installed. Run `pip install {backend}`.')


def write_configs(model: CheckpointModel, deploy: Config, folder: Path) -> None:
    """`config.py` and `deploy_config.py` for MMDeploy's Python interface, and the SDK's three JSON files."""
    config = Config(model.config.to_dict())
    config.update({f'{loop}_{part}': None for loop in ('train', 'val') for part in ('dataloader', 'cfg', 'evaluator')})
    if model.description.task != 'enhancement':
        about = model.description
        steps = [dict(type='LoadImageFromFile'), *prefilter_steps(about.classical, about.clahe), *model.steps]
        config.test_pipeline = config.test_dataloader.dataset.pipeline = [
            *steps[:-1],
            dict(type='LoadAnnotations'),
            steps[-1],
        ]
        config.update(dict(metainfo=dict(classes=about.classes), data_preprocessor=config.model.data_preprocessor))
    _write_python(config.to_dict(), folder / 'config.py')
    _write_python(deploy.to_dict(), folder / 'deploy_config.py')
    if model.description.task != 'enhancement':
        config.test_pipeline = [
            step for step in config.test_pipeline if step['type'] not in TYPES.values()
        ]  # as the SDK
        with DefaultScope.overwrite_default_scope(model.scope), without_logged_warnings():
            export2SDK(deploy, config, str(folder), pth='', device='cpu')


def _write_python(settings: dict[str, Any], file: Path) -> None:
    """By `repr`, so that no name from a checkpoint can become code."""
    lines = [f'{key} = {pprint.pformat(value, sort_dicts=False, width=110)}\n' for key, value in settings.items()]
    file.write_text(''.join(lines), encoding='utf-8')
