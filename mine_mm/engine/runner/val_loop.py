"""Validation that also gives the loss."""

from typing import Any
from unittest.mock import patch

import torch
from mmdet.registry import LOOPS
from mmdet.structures import DetDataSample
from mmengine.logging import HistoryBuffer
from mmengine.model import is_model_wrapper
from mmengine.runner import ValLoop, autocast


def _in_input_pixels(sample: DetDataSample) -> DetDataSample:
    """A test pipeline leaves the true boxes in source pixels, and a loss wants them where the network saw them."""
    scaled = sample.clone()
    for name in ('gt_instances', 'ignored_instances'):
        instances = getattr(sample, name).clone()
        instances.bboxes = instances.bboxes * instances.bboxes.new_tensor(sample.scale_factor).repeat(2)
        setattr(scaled, name, instances)
    return scaled


@LOOPS.register_module()
class ValLoopWithLoss(ValLoop):
    """Adds `val_loss` to the metrics of any detector. The backbone and neck run once for both."""

    @torch.no_grad()
    def run_iter(self, idx: int, data_batch: Any) -> None:
        self.runner.call_hook('before_val_iter', batch_idx=idx, data_batch=data_batch)
        model = self.runner.model.module if is_model_wrapper(self.runner.model) else self.runner.model
        with autocast(enabled=self.fp16):
            batch = model.data_preprocessor(data_batch, False)
            inputs, samples = batch['inputs'], batch['data_samples']
            with patch.object(model, 'extract_feat', return_value=model.extract_feat(inputs)):
                # DETRs make their denoising queries only in training. The layers inside stay as they are.
                with patch.object(model, 'training', True):
                    has_boxes = all('bboxes' in sample.get('gt_instances', ()) for sample in samples)
                    losses = model.loss(inputs, [_in_input_pixels(sample) for sample in samples]) if has_boxes else {}
                outputs = model.predict(inputs, samples)
        for name, value in model.parse_losses(losses)[1].items() if losses else ():
            if 'loss_' in name:
                self.val_loss.setdefault(name, HistoryBuffer()).update(float(value))
        self.evaluator.process(data_samples=outputs, data_batch=data_batch)
        self.runner.call_hook('after_val_iter', batch_idx=idx, data_batch=data_batch, outputs=outputs)
