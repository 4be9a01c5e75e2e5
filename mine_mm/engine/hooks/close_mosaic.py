"""Ending the mosaic before the training ends."""

from mmdet.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from mine_mm.datasets.base import layers_of
from mine_mm.datasets.transforms.mosaic import MosaicAffine


@HOOKS.register_module()
class CloseMosaicHook(Hook):
    """Switches the mosaic off for the last epochs, so that training ends on whole images."""

    def __init__(self, last_epochs: int = 10) -> None:
        self.last_epochs = last_epochs

    def before_train_epoch(self, runner: Runner) -> None:
        if runner.epoch < runner.max_epochs - self.last_epochs:
            return
        loader = runner.train_dataloader
        pipelines = [getattr(dataset, 'pipeline', ()) for dataset in layers_of(loader.dataset)]
        for step in (step for pipeline in pipelines for step in getattr(pipeline, 'transforms', pipeline)):
            if isinstance(step, MosaicAffine) and step.extra_samples:
                step.extra_samples = 0
                loader._iterator = None  # persistent workers hold a copy of the pipeline, and must start anew
