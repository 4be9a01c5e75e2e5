"""Training for a given time, so that methods of different speeds can be compared at equal cost."""

import itertools
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from mmengine.dist import broadcast_object_list
from mmengine.optim import ConstantParamScheduler, LinearParamScheduler
from mmengine.registry import LOOPS
from mmengine.runner import EpochBasedTrainLoop
from torch import nn

from mine_mm.console import say
from mine_mm.errors import UserError


def _is_warm_up(scheduler: Any) -> bool:
    rises = isinstance(scheduler, LinearParamScheduler) and scheduler.start_factor < scheduler.end_factor
    return scheduler.begin == 0 and (rises or isinstance(scheduler, ConstantParamScheduler))


@LOOPS.register_module()
class TimedTrainLoop(EpochBasedTrainLoop):
    """mmengine's loop, in which `minutes` makes each epoch an equal share of that time, not a pass over the data.

    So all that counts epochs fits the time: the learning rate, the end of the mosaic, validation and resuming. The
    clock runs while batches are loaded and learnt from, except for the first, which pays for starting up.
    """

    def __init__(self, *args: Any, minutes: float | None = None, **settings: Any) -> None:
        if minutes is not None and not (isinstance(minutes, int | float) and 0 < minutes < float('inf')):
            raise UserError(f'train_cfg.minutes is {minutes!r}. Make it a number above 0.')
        super().__init__(*args, **settings)
        self.minutes = minutes
        self._seconds, self._steps = 0.0, 0  # since this process began to train

    def run(self) -> nn.Module:
        if not self.minutes:
            return super().run()
        schedulers = self.runner.param_schedulers or []
        for each in itertools.chain(*schedulers.values()) if isinstance(schedulers, dict) else schedulers:
            if not (each.by_epoch or _is_warm_up(each)):
                raise UserError(
                    f'{type(each).__name__} counts steps, whose number a timed training does not know. '
                    'Give it by_epoch=True, without convert_to_iter_based.'
                )
        self._first_epoch = self._epoch
        model = super().run()
        passes = self._iter / len(self.dataloader)
        say(f'{self.minutes:g} minutes were enough for {self._iter} steps, or {passes:.1f} passes over the data.')
        return model

    def run_epoch(self) -> None:
        if not self.minutes:
            super().run_epoch()
            return
        self.runner.call_hook('before_train_epoch')
        self.runner.model.train()
        share, before = 60 * self.minutes / self._max_epochs, perf_counter()
        for idx, batch in enumerate(self._endless_batches()):
            steps_left = self._steps_until(share * (self._epoch + 1 - self._first_epoch))
            if self._steps > 1:  # hooks show the estimate, which is exact at the last step
                self._max_iters = self._iter + max(
                    self._steps_until(share * (self._max_epochs - self._first_epoch)), self._max_epochs - self._epoch
                )
            self.run_iter(idx, batch)
            now = perf_counter()
            self._seconds += now - before if self._steps else 0
            self._steps, before = self._steps + 1, now
            if steps_left <= 1:
                break
        self.runner.call_hook('after_train_epoch')
        self._epoch += 1

    def _steps_until(self, seconds: float) -> int:
        """At the pace so far, and by the first process's clock, since all must take the same number."""
        box = [round((seconds / self._seconds - 1) * (self._steps - 1)) if self._seconds else 2]
        broadcast_object_list(box)
        return box[0]

    def _endless_batches(self) -> Iterator[Any]:
        while len(self.dataloader):
            for sampler in (self.dataloader.sampler, getattr(self.dataloader.batch_sampler, 'sampler', None)):
                if set_epoch := getattr(sampler, 'set_epoch', None):
                    set_epoch(self._iter)  # another order for each pass
            yield from self.dataloader
