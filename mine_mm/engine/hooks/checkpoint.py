"""Keeping the last and the best checkpoint, whole and finite."""

import math
from pathlib import Path
from typing import Any, Literal

import torch
from mmengine.dist import is_main_process
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import EpochBasedTrainLoop, Runner

from mine_mm.checkpoints.format import stamp
from mine_mm.data.replacing import replacing
from mine_mm.datasets.provenance import fingerprints_of
from mine_mm.errors import UserError
from mine_mm.evaluation.result_files import DEGRADED

LESS_IS_BETTER = ('loss', 'false_alarm', 'contact', 'NIQE', 'BRISQUE', 'MAE', 'MSE', 'FID')


@HOOKS.register_module()
class LastAndBestHook(Hook):
    """Writes `last.pth`, from which training can resume, and `best.pth`. Stops a run whose loss is not finite.

    Args:
        interval: Epochs, or steps where the loop counts steps, between two writings of `last.pth`. It is also written
            after each validation, with the threshold that was picked there.
        metric: What `best.pth` is best at on the validation split. By default, the first metric. An enhancer
            that learns to undo a degradation, on images without references, has only `degraded/PSNR` to go by.
        rule: Which way it improves. By default, that follows from its name.
        threshold: What a detector's checkpoint states until a validation gives another.
    """

    priority = 'VERY_LOW'

    def __init__(
        self,
        *,
        interval: int = 1,
        metric: str | None = None,
        rule: Literal['greater', 'less'] | None = None,
        threshold: float | None = None,
    ) -> None:
        self.interval = interval
        self.metric = metric
        self.rule = rule
        self.threshold = threshold

    def before_train(self, runner: Runner) -> None:
        self.by_epoch = isinstance(runner.train_loop, EpochBasedTrainLoop)
        self.facts: dict[str, Any] = dict(
            trained_on=fingerprints_of(runner.train_dataloader.dataset), threshold=self.threshold
        )
        if loader := getattr(runner.val_loop, 'dataloader', None):
            self.facts['picked_on'] = fingerprints_of(getattr(loader, 'dataset', None))

    def after_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None) -> None:
        if not math.isfinite(float(torch.as_tensor(outputs.get('loss', 0)).detach())):
            raise self._diverged(runner, 'loss')
        if not self.by_epoch and (self.every_n_train_iters(runner, self.interval) or self.is_last_train_iter(runner)):
            self._save(runner, 'last.pth', epoch=runner.epoch, step=runner.iter + 1)

    def after_train_epoch(self, runner: Runner) -> None:
        if self.by_epoch and (self.every_n_epochs(runner, self.interval) or self.is_last_train_epoch(runner)):
            self._save(runner, 'last.pth', epoch=runner.epoch + 1, step=runner.iter)

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        if not metrics:
            return
        lacks_pairs = f'{DEGRADED}/PSNR' in metrics and 'PSNR' not in metrics
        name = self.metric or (f'{DEGRADED}/PSNR' if lacks_pairs else next(iter(metrics)))
        if name not in metrics:
            raise UserError(f'default_hooks.checkpoint.metric is {name!r}, but validation gives {", ".join(metrics)}.')
        scores = {key: float(value) for key, value in metrics.items()}
        self.facts.update(validation=scores, threshold=scores.get('threshold'))
        rule = self.rule or ('less' if any(word in name for word in LESS_IS_BETTER) else 'greater')
        score = -scores[name] if rule == 'less' else scores[name]
        if score >= runner.message_hub.get_info('best_signed_score', -math.inf):
            runner.message_hub.update_info('best_signed_score', score)
            self._save(runner, 'best.pth', epoch=runner.epoch, step=runner.iter)
        self._save(runner, 'last.pth', epoch=runner.epoch, step=runner.iter)

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if not all(torch.isfinite(weight).all() for weight in checkpoint['state_dict'].values()):
            raise self._diverged(runner, 'model')
        checkpoint['meta']['mine_mm'] = stamp(config=runner.cfg.to_dict(), **self.facts)  # in any hook's file
        if 'optimizer' not in checkpoint:  # nothing resumes from it, so it keeps only the weights that were scored
            checkpoint.pop('ema_state_dict', None)
            del checkpoint['message_hub']

    def _save(self, runner: Runner, name: str, *, epoch: int, step: int) -> None:
        if not is_main_process():
            return
        path, resumable = Path(runner.work_dir, name), name == 'last.pth'
        with replacing(path) as partial:
            runner.save_checkpoint(
                runner.work_dir,
                partial.name,
                save_optimizer=resumable,
                save_param_scheduler=resumable and runner.param_schedulers is not None,
                meta=dict(epoch=epoch, iter=step),
            )
        if resumable:
            with replacing(path.with_name('last_checkpoint')) as partial:  # where the stock scripts' --resume looks
                partial.write_text(str(path), encoding='utf-8')

    @staticmethod
    def _diverged(runner: Runner, what: str) -> UserError:
        last = Path(runner.work_dir, 'last.pth')
        kept = f' {last} is the last good checkpoint.' if last.exists() else ''
        return UserError(
            f'Training stopped at step {runner.iter + 1} because the {what} is no longer finite.{kept} '
            'Lower optim_wrapper.optimizer.lr, or train without --amp.'
        )
