"""A checkpoint as a model to predict with. Images pass the toolbox's own pipeline and data preprocessor."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine import device as devices
from mmengine.config import Config
from mmengine.dataset import Compose, pseudo_collate
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS, DefaultScope

from mine_mm.checkpoints.format import classes_of, open_checkpoint, stamp_of
from mine_mm.checkpoints.weights import load_what_fits, weights_under
from mine_mm.config.checkpoint_settings import adopt_trained, trained_with
from mine_mm.config.components import resolve_components
from mine_mm.config.loading import load_config
from mine_mm.config.scaling import resize_steps
from mine_mm.config.step_settings import TYPES, setting_in
from mine_mm.config.stored_config import stored_config
from mine_mm.config.toolboxes import TOOLBOXES
from mine_mm.config.walking import dicts_in, kind, set_num_classes, test_pipeline_of
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion
from mine_mm.runtime.description import DEFAULT_THRESHOLD, Description
from mine_mm.runtime.model import Model
from mine_mm.runtime.named import enhancer_overrides
from mine_mm.runtime.preprocessing import Preprocessing


def torch_device(name: str | None) -> torch.device:
    """The device of this name, or by default the accelerator that mmengine finds."""
    name = str(name or devices.get_device()).lower()
    kind, _, number = name.partition(':')
    if name == 'cpu':
        return torch.device(name)
    is_there = getattr(devices, f'is_{kind}_available', bool)()
    count = torch.get_device_module(kind).device_count() if is_there else 0
    if (number or '0') not in map(str, range(count)):
        names = dict.fromkeys(['cpu', devices.get_device(), *(f'{kind}:{each}' for each in range(count))])
        raise UserError(
            f'torch finds no device {name}. Name {" or ".join(names)}; `mine-mm doctor` checks the install.'
        )
    return torch.empty(0, device=name).device  # with its number


class CheckpointModel(Model):
    """`network` is the torch module, and `config` what it was built from.

    Args:
        config: For a checkpoint that carries none, or that names modules of the user's own.
        enhancer: An enhancer's checkpoint or name, to put before a model that trained without it.
        image_size: Another longer side for the input.
    """

    def __init__(
        self,
        path: Path,
        *,
        config: str | None = None,
        enhancer: str | Path | None = None,
        image_size: int | None = None,
        device: str | None = None,
    ) -> None:
        self.device = torch_device(device)
        self.checkpoint = checkpoint = open_checkpoint(path)
        trained = trained_with(checkpoint)
        self.config = load_config(config, {}, trained=trained) if config else stored_config(checkpoint, path)
        self.scope = self.config.get('default_scope')
        if self.scope not in TOOLBOXES or (self.scope == 'mmagic' and (enhancer or image_size)):
            raise UserError(f'{path} is not a detector or a segmentor. An enhancer takes no other, and any size.')
        overrides = enhancer_overrides(enhancer) if enhancer else {}
        self.config.merge_from_dict(overrides)
        adopt_trained(self.config, checkpoint, overrides)
        self.description = _describe(self.config, checkpoint, path)
        if self.scope != 'mmagic':
            resolve_components(self.config)
            set_num_classes(self.config, len(self.description.classes))
        layout = (
            torch.channels_last if self.device.type in ('cpu', 'cuda') else torch.preserve_format
        )  # Ascend has none
        self.network = self._build(path).to(self.device, memory_format=layout).eval()
        steps = [] if self.scope == 'mmagic' else test_pipeline_of(self.config.to_dict())[1:]
        self.use_steps([step for step in steps if kind(step) not in ('LoadAnnotations', *TYPES.values())], image_size)

    def use_steps(self, steps: list[dict], image_size: int | None = None) -> None:
        """Set the transforms that follow loading and the prefilters."""
        for step in steps:  # export reads each as a pair
            step.update({key: (step[key],) * 2 for key in ('scale', 'size') if isinstance(step.get(key), int)})
        if image_size:
            resize_steps(steps, image_size, like=steps)
        self.steps = steps
        with DefaultScope.overwrite_default_scope(self.scope):
            self.pipeline = Compose(steps)

    def _build(self, path: Path) -> Any:
        weights, setting = self.checkpoint['state_dict'], self.config.model
        if self.scope == 'mmagic':  # the generator alone spares importing mmagic's models
            weights, setting = weights_under('generator.', weights), setting.generator
        for part in dicts_in(setting):
            part.pop('pretrained', None)
        with DefaultScope.overwrite_default_scope('mmengine' if self.scope == 'mmagic' else self.scope):
            network = revert_sync_batchnorm(MODELS.build(setting))
        fit = load_what_fits(network, weights)
        if getattr(network, 'enhancer_checkpoint', None):
            network.load_enhancer()
            fit, setting.enhancer.checkpoint = fit.without('enhancer.'), None
        if not fit:
            raise UserError(f'The weights in {path} do not fit its model: {fit.describe()}. Name the right --config.')
        return network

    def batch(self, bgr: np.ndarray) -> dict[str, Any]:
        """The network's `inputs` and, for a detector or a segmentor, its `data_samples`."""
        if self.scope == 'mmagic':
            return dict(inputs=torch.from_numpy(Preprocessing()(bgr)[0]).to(self.device))
        sample = self.pipeline(dict(img=bgr, img_id=0, img_path=None, img_shape=bgr.shape[:2], ori_shape=bgr.shape[:2]))
        return self.network.data_preprocessor(pseudo_collate([sample]), False)

    @torch.no_grad()
    def detect(self, bgr: np.ndarray, score_thr: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        found = self.network(**self.batch(bgr), mode='predict')[0].pred_instances.cpu().numpy()
        return found.bboxes, found.scores, found.labels

    @torch.no_grad()
    def segment(self, bgr: np.ndarray) -> np.ndarray:
        return self.network(**self.batch(bgr), mode='predict')[0].pred_sem_seg.data[0].cpu().numpy()

    @torch.no_grad()
    def enhance(self, bgr: np.ndarray) -> np.ndarray:
        return self.network(self.batch(bgr)['inputs'])[0].cpu().numpy()


def _describe(config: Config, checkpoint: dict, path: Path) -> Description:
    fusion = Fusion.from_setting(setting_in(config, 'fusion') or dict(method='none'))
    about = Description(
        TOOLBOXES[config.default_scope].task,
        fusion=None if fusion.method == 'none' else fusion,
        classical=setting_in(config, 'classical'),
        clahe=setting_in(config, 'clahe'),
    )
    if about.task == 'enhancement':
        return about
    if not (classes := tuple(map(str, classes_of(checkpoint) or config.get('metainfo', {}).get('classes', ())))):
        raise UserError(f"{path} does not name its classes. Give a --config with metainfo = dict(classes=['a', 'b']).")
    if about.task == 'segmentation':
        contact = tuple(checkpoint['meta'].get('dataset_meta', {}).get('contact', ()))
        return dataclasses.replace(about, classes=classes, contact=contact)
    threshold = stamp_of(checkpoint).get('threshold')
    return dataclasses.replace(about, classes=classes, threshold=DEFAULT_THRESHOLD if threshold is None else threshold)
