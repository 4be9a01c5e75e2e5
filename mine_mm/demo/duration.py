"""Telling how long a training will take, by timing a few real steps on the user's data."""

import itertools
import logging
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mmengine.device import get_device
from mmengine.logging import MMLogger
from mmengine.optim import build_optim_wrapper
from mmengine.registry import MODELS, init_default_scope
from mmengine.runner import Runner

from mine_mm.config.loading import load_config
from mine_mm.config.resolve import resolve_for_training
from mine_mm.console import console
from mine_mm.engine.runner.processes import keep_freed_memory

STEPS_TIMED = 3
SCORING_SHARE = 0.6  # of a training step, for the same images
START_UP_SECONDS = 10


def _seconds_each(action: Callable[[], Any]) -> float:
    action()  # the first call pays for setting up
    start = time.perf_counter()
    for _ in range(STEPS_TIMED):
        action()
    return (time.perf_counter() - start) / STEPS_TIMED


def estimate_seconds(config_name: str, overrides: Mapping[str, Any]) -> float:
    """A training, its validations and a test. It stops, as training would, if the data has problems."""
    keep_freed_memory()
    MMLogger.get_current_instance().setLevel(logging.ERROR)
    config = load_config(config_name, overrides)
    with tempfile.TemporaryDirectory() as scratch, console.capture():  # the training says what the data holds
        resolve_for_training(config, Path(scratch))
        init_default_scope(config.default_scope)
        loader = Runner.build_dataloader(config.train_dataloader)
        scored = Runner.build_dataloader(config.val_dataloader).dataset if config.val_dataloader else []
    model = MODELS.build(config.model).to(get_device())
    optimiser = build_optim_wrapper(model, config.optim_wrapper)
    batch, dataset = next(iter(loader)), loader.dataset
    learning = _seconds_each(lambda: float(model.train_step(batch, optimiser)['loss'].detach())) / len(batch['inputs'])

    fresh = scored or dataset  # a training pipeline may read several images for one sample, and keep them
    positions = itertools.count(step=len(fresh) // (STEPS_TIMED + 1) + 1)
    loading = _seconds_each(lambda: fresh[next(positions) % len(fresh)])
    epochs = config.train_cfg.max_epochs
    readings = 1 if any(hasattr(step, 'cache') for step in dataset.pipeline.transforms) else epochs
    num_scorings = (-(-epochs // config.train_cfg.val_interval) + 1) * (2 if config.get('degradation') else 1)
    return (
        START_UP_SECONDS
        + len(dataset) * (readings * loading + epochs * learning * 1.15)  # augmenting and averaging add the rest
        + len(scored) * num_scorings * (loading + SCORING_SHARE * learning)
    )
