"""Running a stock model channels-last."""

import torch
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner


@HOOKS.register_module()
class ChannelsLastHook(Hook):
    """Lays the weights out as a CPU's convolutions want them. The maps then follow."""

    priority = 'HIGHEST'

    def before_run(self, runner: Runner) -> None:
        if not runner.distributed:  # the wrapper has laid its buckets out already
            runner.model.to(memory_format=torch.channels_last)
