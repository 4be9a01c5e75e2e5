"""Telling how long the two stages will take, by timing a few real steps on the user's data."""

import itertools
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.registry import MODELS, init_default_scope
from mmengine.runner import Runner

from mine_mm.data.images import read_image
from mine_mm.engine.config_files import load_config
from mine_mm.engine.console import console
from mine_mm.engine.processes import keep_freed_memory
from mine_mm.engine.resolve import resolve_for_training
from mine_mm.enhancers import ZeroReferenceLoss

STEPS_TIMED = 3
IMAGES_TIMED = 16
SCORING_SHARE = 0.45  # of a training step, for the same images
START_UP_SECONDS = 40  # three commands' imports


def estimate_seconds(config_name: str, overrides: Mapping[str, Any], *, enhancer_epochs: int) -> float:
    """Stage one, stage two and the test. It stops, as training would, if the data has problems."""
    keep_freed_memory()
    config = load_config(config_name, overrides)
    with tempfile.TemporaryDirectory() as scratch, console.capture():  # the trainings say what the data holds
        resolve_for_training(config, Path(scratch))
        init_default_scope(config.default_scope)
        loader = Runner.build_dataloader(config.train_dataloader)
        num_scored = len(Runner.build_dataloader(config.val_dataloader).dataset) if config.val_dataloader else 0
    model = MODELS.build(config.model).to(get_device())
    batch = model.data_preprocessor(next(iter(loader)), True)
    num_images, batch_size = len(loader.dataset), len(batch['inputs'])

    def seconds_each(action: Any, count: int) -> float:
        action()  # the first call pays for setting up
        start = time.perf_counter()
        for _ in range(count):
            action()
        return (time.perf_counter() - start) / count

    paths = itertools.cycle(loader.dataset.get_data_info(i)['img_path'] for i in range(num_images))
    reading = seconds_each(lambda: read_image(next(paths)), IMAGES_TIMED)
    detecting = seconds_each(lambda: float(_learn(model(**batch, mode='loss'))), STEPS_TIMED) / batch_size
    model.enhancer.requires_grad_()
    enhancing = (
        seconds_each(lambda: float(_learn(ZeroReferenceLoss()(model.enhancer, batch['inputs'])[1])), 1) / batch_size
    )

    epochs = config.train_cfg.max_epochs
    num_passes = epochs // config.train_cfg.val_interval + 2
    return (
        START_UP_SECONDS
        + enhancer_epochs * num_images * (reading + enhancing)
        + num_images * (reading + epochs * detecting * 1.08)  # augmenting and the optimiser add about 8%
        + num_passes * num_scored * (reading + SCORING_SHARE * detecting)
    )


def _learn(losses: dict[str, torch.Tensor]) -> torch.Tensor:
    total = torch.stack(list(losses.values())).sum()
    total.backward()
    return total.detach()
