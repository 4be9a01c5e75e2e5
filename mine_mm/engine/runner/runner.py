"""mmengine's runner, with a quiet terminal and strict loading of weights."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from unittest.mock import patch

import torch
from mmengine.config import Config
from mmengine.logging import MMLogger
from mmengine.model import BaseTTAModel, convert_sync_batchnorm, is_model_wrapper
from mmengine.runner import Runner
from mmengine.runner.checkpoint import CheckpointLoader

from mine_mm.checkpoints.fine_tuning import with_classes
from mine_mm.checkpoints.format import can_open, open_checkpoint
from mine_mm.checkpoints.weights import load_what_fits, weights_under
from mine_mm.console import say, showing_bars
from mine_mm.errors import UserError

from .processes import for_this_machine
from .sync_norm import sync_on_cpu

# The toolboxes say these on runs in which nothing is wrong.
IDLE_WARNINGS = (
    '"FileClient" will be deprecated',
    '"HardDiskBackend" is the alias',
    'The prefix is not set',
    'is skipped since its requires_grad=False',
    "Cannot find key 'gt_img'",
)


class MineRunner(Runner):
    """What our entry points run. A stock runner takes the same resolved config."""

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        logger = super().build_logger(*args, **kwargs)
        for handler in logger.handlers:
            if isinstance(handler, logging.FileHandler):  # it opens in the locale's encoding, which may lack a name
                cast(Any, handler.stream).reconfigure(encoding='utf-8', errors='backslashreplace')
                vars(handler).update(handleError=lambda _: None)  # a full disk is told once, by what else it stops
            else:
                handler.setLevel(logging.WARNING)
                handler.addFilter(lambda record: not any(text in record.getMessage() for text in IDLE_WARNINGS))
        return logger

    def wrap_model(self, model_wrapper_cfg: Any, model: Any) -> Any:
        if self._resume and hasattr(model, 'enhancer_checkpoint'):
            model.enhancer_checkpoint = None  # its weights are in the checkpoint, and stage one's file may be gone
        if self.distributed and not torch.cuda.is_available():
            model = sync_on_cpu(convert_sync_batchnorm(model) if self.cfg.get('sync_bn') else model)
            with patch.object(self, 'cfg', Config()):  # or `sync_bn` would turn the layers back
                return super().wrap_model(model_wrapper_cfg, model)
        return super().wrap_model(model_wrapper_cfg, model)

    def dump_config(self) -> None:
        """Our entry points write `config.py`. mmengine would use the source's name, and could overwrite the source."""

    def load_checkpoint(self, filename: str, map_location: Any = 'cpu', *_: Any, **__: Any) -> dict:
        """Fine-tuning keeps what fits and says what did not. Resuming and testing need every weight to fit."""
        if not can_open(filename):
            checkpoint = CheckpointLoader.load_checkpoint(filename, 'cpu')
            checkpoint = checkpoint if 'state_dict' in checkpoint else dict(state_dict=checkpoint)
        else:
            checkpoint = open_checkpoint(filename)
        weights = checkpoint['state_dict']
        if all(key.startswith('module.') for key in weights):
            weights = checkpoint['state_dict'] = weights_under('module.', weights)
        model = self.model.module if is_model_wrapper(self.model) else self.model
        model = model.module if isinstance(model, BaseTTAModel) else model
        if fine_tuning := self._train_loop is not None and not self._resume:
            weights = with_classes(checkpoint, model, (self.cfg.get('metainfo') or {}).get('classes', ()))
        fit = load_what_fits(model, weights)
        if attached := not self._resume and getattr(model, 'enhancer_checkpoint', None):
            fit = fit.without('enhancer.')
        nothing_fits = len(fit.unexpected) + len(fit.other_shape) >= len(weights)
        if nothing_fits or not (fit or fine_tuning):
            raise UserError(
                f'The weights in {filename} do not fit the model of {self.cfg.filename}: {fit.describe()}. '
                'Use the config that trained them, which lies beside them as config.py.'
            )
        if not fit:
            say(f'Loaded what fits of {filename}. Left as they were: {fit.describe(most=12)}.')
        if attached:
            model.load_enhancer()  # a checkpoint named for the enhancer alone outranks the pipeline's
        if fine_tuning or attached:
            checkpoint['state_dict'] = model.state_dict()  # for the EMA's copy
        self.call_hook('after_load_checkpoint', checkpoint=checkpoint)
        if self._resume:  # the EMA hook has swapped the averaged weights for those that training goes on from
            model.load_state_dict(checkpoint['state_dict'])
        self._has_loaded = True
        return checkpoint


@contextmanager
def running(config: Config) -> Iterator[MineRunner]:
    """A runner for a resolved config. An unknown type or setting, met at any stage, becomes a UserError."""
    try:
        with showing_bars():
            yield MineRunner.from_cfg(for_this_machine(config))
    except (KeyError, TypeError) as error:
        if traceback.extract_tb(error.__traceback__)[-1].name != 'build_from_cfg':
            raise
        cause = str(error.args[0]).partition(' Please check')[0].rstrip('.')
        fix = 'Mend the setting' + ', or add _delete_=True to drop those of the base' * ('keyword argument' in cause)
        raise UserError(f'{config.filename} names something that does not exist: {cause}. {fix}.') from error
