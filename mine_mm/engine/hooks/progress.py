"""A bar while a loop runs, and one line for each epoch and each validation."""

import time
from typing import Any

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import EpochBasedTrainLoop, Runner

from mine_mm.console import bars, say, spell_duration

SECONDS_BETWEEN_LINES = 300


@HOOKS.register_module()
class ProgressHook(Hook):
    """Shows how far a run is, and how long it has left."""

    priority = 'LOW'

    def before_train(self, runner: Runner) -> None:
        self.training = bars.add_task('Training', total=runner.max_iters, completed=runner.iter)
        self.started = self.last_line = time.monotonic()
        self.first_step = self.last_step = runner.iter

    def after_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None) -> None:
        bars.update(self.training, advance=1, total=runner.max_iters)  # a timed loop learns its length as it goes
        by_epoch, step, now = isinstance(runner.train_loop, EpochBasedTrainLoop), runner.iter + 1, time.monotonic()
        due = now - self.last_line > SECONDS_BETWEEN_LINES or step == runner.max_iters
        if due or (by_epoch and self.end_of_epoch(runner.train_dataloader, batch_idx)):
            loss = runner.message_hub.get_scalar('train/loss').mean(step - self.last_step)
            left = (now - self.started) / (step - self.first_step) * (runner.max_iters - step)
            epoch = f'epoch {runner.epoch + 1}/{runner.max_epochs}  ' if by_epoch else ''
            say(f'{epoch}step {step}/{runner.max_iters}  loss {loss:.4g}  {spell_duration(left)} left')
            self.last_line, self.last_step = now, step

    def after_train(self, runner: Runner) -> None:
        bars.remove_task(self.training)

    def before_val(self, runner: Runner) -> None:
        self._start_scoring('Validating', runner.val_loop)

    def before_test(self, runner: Runner) -> None:
        self._start_scoring('Testing', runner.test_loop)

    def _start_scoring(self, title: str, loop: Any) -> None:
        loaders = getattr(loop, 'dataloaders', None) or [loop.dataloader]  # mmagic's loops have several
        self.scoring = bars.add_task(title, total=sum(map(len, loaders)))

    def _after_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None, mode: str = ''
    ) -> None:
        bars.advance(self.scoring)

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        self._report('val', metrics)

    def after_test_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        self._report('test', metrics)

    def _report(self, title: str, metrics: dict[str, float] | None) -> None:
        bars.remove_task(self.scoring)
        say('  '.join([f'{title}:', *(f'{name} {value:.4g}' for name, value in (metrics or {}).items())]))
