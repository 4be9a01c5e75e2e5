"""Training YOLOv8 on a GPU, where launching a small network's kernels takes longer than running them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from mmdet.models import SingleStageDetector
from mmdet.registry import LOOPS
from mmengine.dataset import pseudo_collate
from torch import Tensor, nn

from mine_mm.console import say
from mine_mm.engine.runner.cuda_graphs import CudaGraph, can_record
from mine_mm.engine.runner.timed_loop import TimedTrainLoop
from mine_mm.models.data_preprocessors.camera_effects import BatchCameraEffects
from mine_mm.models.dense_heads import YOLOv8Head
from mine_mm.models.losses.ciou_loss import is_recordable
from mine_mm.models.task_modules.yolov8_assigner import Objects
from mine_mm.models.wrappers.with_enhancer import gives_rgb
from mine_mm.runtime.preprocessing import COARSEST_STRIDE

ROWS_AT_ONCE = 64  # a graph's lists of boxes are padded to a multiple of this
HEADROOM = 1.3  # over the longest list so far, so that a longer one seldom needs a new graph


class StackedBatch(NamedTuple):
    """A batch in three tensors, which leave a loading process far faster than a sample's many small ones."""

    images: Tensor  # (B, 3, H, W), BGR uint8
    objects: Tensor  # (G, 6): image, label, x1, y1, x2, y2
    ignored: Tensor  # the same


def stack_batch(samples: Sequence[dict]) -> StackedBatch | dict:
    """Images of several sizes, or of one that needs padding, are left to mmdet's data preprocessor."""
    images = [sample['inputs'] for sample in samples]
    if len({image.shape for image in images}) > 1 or any(side % COARSEST_STRIDE for side in images[0].shape[1:]):
        return pseudo_collate(samples)
    lists = [
        [getattr(sample['data_samples'], name) for sample in samples] for name in ('gt_instances', 'ignored_instances')
    ]
    return StackedBatch(
        torch.utils.data.default_collate(images), *(torch.column_stack(Objects.of(each)) for each in lists)
    )


def stacked_losses(model: Any, batch: StackedBatch) -> dict[str, Tensor]:
    """What the model's data preprocessor and `loss` give, without a wait for the host."""
    host = model.data_preprocessor
    inputs = batch.images.flip(1) if gives_rgb(host) else batch.images
    inputs = (inputs - host.mean) / host.std
    for augment in host.batch_augments or ():
        inputs = augment(inputs, None)[0]
    objects, ignored = (Objects(rows[:, 0].long(), rows[:, 1].long(), rows[:, 2:]) for rows in batch[1:])
    return model.bbox_head.loss_by_objects(*model(inputs, mode='tensor'), objects, ignored)


def _obstacle(runner: Any) -> str | None:
    model = runner.model
    if runner.distributed or runner.optim_wrapper._accumulative_counts > 1:
        return 'gradients are shared among processes or steps'
    head, host = getattr(model, 'bbox_head', None), model.data_preprocessor
    if (
        not isinstance(model, SingleStageDetector)
        or getattr(type(head), 'loss_by_feat', None) is not YOLOv8Head.loss_by_feat
    ):
        return "the loss is not YOLOv8's"
    for name in ('loss_cls', 'loss_bbox', 'loss_dfl'):
        if not is_recordable(loss := getattr(head, name)):
            return f'{name}, a {type(loss).__name__} with these settings, is not known to be safe in one'
    if getattr(model, 'enhancer_loss', None):
        return 'the enhancer has a loss of its own'
    if not hasattr(host, 'mean') or not all(isinstance(each, BatchCameraEffects) for each in host.batch_augments or ()):
        return 'the data preprocessor has steps of its own'
    return None


@contextmanager
def merged_groups(optimizer: torch.optim.Optimizer) -> Iterator[None]:
    """mmengine gives each parameter a group of its own, and an optimiser steps only a group's tensors together."""
    separate = optimizer.param_groups
    merged: dict[str, dict] = {}
    for group in separate:
        settings = {key: value for key, value in group.items() if key != 'params'}
        merged.setdefault(repr(settings), dict(settings, params=[]))['params'] += group['params']
    optimizer.param_groups = list(merged.values())
    try:
        yield
    finally:
        optimizer.param_groups = separate


class _Recording(NamedTuple):
    graph: CudaGraph
    gradients: list[Tensor | None]


@LOOPS.register_module()
class CudaGraphTrainLoop(TimedTrainLoop):
    """Where CUDA graphs are on, replays YOLOv8's forward and backward pass as one. Elsewhere it is mmengine's loop."""

    def run(self) -> nn.Module:
        self.recordings: dict[torch.Size, _Recording] = {}
        self.weights = list(self.runner.model.parameters())
        self.graphed = can_record(self.weights[0])
        if self.graphed and (obstacle := _obstacle(self.runner)):
            self._do_without(obstacle)
        if self.graphed:
            self.dataloader.collate_fn, self.dataloader.pin_memory = stack_batch, True
        return super().run()

    def _do_without(self, cause: str) -> None:
        self.graphed = False
        say(f'Training without CUDA graphs, which is slower: {cause}.')

    def run_iter(self, idx: int, data_batch: Any) -> None:
        if not isinstance(data_batch, StackedBatch):
            if self.dataloader.collate_fn is stack_batch:
                self.runner.optim_wrapper.zero_grad()  # a graph leaves its own
            super().run_iter(idx, data_batch)
            return
        self.runner.call_hook('before_train_iter', batch_idx=idx, data_batch=data_batch)
        recording = self._recording_for(data_batch)
        if recording:
            lists = zip(data_batch[1:], recording.graph.inputs[1:], strict=True)
            losses = recording.graph(data_batch.images, *(_padded(rows, len(held)) for rows, held in lists))
            for weight, gradient in zip(self.weights, recording.gradients, strict=True):
                weight.grad = gradient
        else:
            losses = self._forward_and_backward(*(each.to(self.weights[0].device) for each in data_batch))
        with merged_groups(self.runner.optim_wrapper.optimizer):
            self.runner.optim_wrapper.step()
        outputs = dict(zip(losses, torch.stack(list(losses.values())).cpu(), strict=True))
        self.runner.call_hook('after_train_iter', batch_idx=idx, data_batch=data_batch, outputs=outputs)
        self._iter += 1

    def _forward_and_backward(self, *batch: Tensor) -> dict[str, Tensor]:
        model, wrapper = self.runner.model, self.runner.optim_wrapper
        model.zero_grad()
        with wrapper.optim_context(model):
            loss, parts = model.parse_losses(stacked_losses(model, StackedBatch(*batch)))
        wrapper.backward(loss)
        return {name: value.detach() for name, value in parts.items()}

    def _recording_for(self, batch: StackedBatch) -> _Recording | None:
        """The graph for this shape, recorded anew if its lists of boxes are too short."""
        known = self.recordings.get(batch.images.shape)
        rooms = [len(held) for held in known.graph.inputs[1:]] if known else [0, 0]
        if not self.graphed or (known and all(len(rows) <= room for rows, room in zip(batch[1:], rooms, strict=True))):
            return known
        self.recordings.pop(batch.images.shape, None)
        lists = [
            _padded(rows, max(room, ROWS_AT_ONCE * (int(len(rows) * HEADROOM) // ROWS_AT_ONCE + 1)))
            for rows, room in zip(batch[1:], rooms, strict=True)
        ]
        try:
            graph = CudaGraph(self._forward_and_backward, [batch.images, *lists], self.weights[0].device)
        except RuntimeError as error:
            self.recordings.clear()
            self._do_without(str(error).splitlines()[0])
            return None
        self.recordings[batch.images.shape] = _Recording(graph, [weight.grad for weight in self.weights])
        return self.recordings[batch.images.shape]


def _padded(rows: Tensor, length: int) -> Tensor:
    return nn.functional.pad(rows, (0, 0, 0, length - len(rows)))
