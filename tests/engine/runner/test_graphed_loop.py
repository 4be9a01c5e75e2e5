from types import SimpleNamespace

import pytest
import torch

import mine_mm.det  # noqa: F401

# isort: split
from mine_mm.checkpoints.format import open_checkpoint
from mine_mm.engine.runner import graphed_loop


class Replayed:
    """A graph on the CPU: as on a GPU, it has one shape, and leaves the gradients in the tensors of its first run."""

    made = 0

    def __init__(self, function, inputs, device):
        Replayed.made += 1
        self.function, self.inputs, self.weights = function, inputs, function.__self__.weights
        function(*inputs)
        self.gradients = [weight.grad for weight in self.weights]

    def __call__(self, *inputs):
        assert [each.shape for each in inputs] == [each.shape for each in self.inputs]
        outputs = self.function(*inputs)
        for held, weight in zip(self.gradients, self.weights, strict=True):
            if held is not None:
                held.copy_(weight.grad)
        return outputs


@pytest.mark.filterwarnings('ignore:.*pin_memory')
@pytest.mark.parametrize('config', ['yolov8_n_300e', 'yolov8-swift_t_cpu'])
def test_graphed_steps_reach_the_weights_of_mmengines_loop(mine_mm, scenes, tmp_path, monkeypatch, capsys, config):
    """On a GPU the graphs are real ones."""

    def train(name, *options, lr=1e-4):
        flags = ['--data', scenes, '--work-dir', tmp_path / name, '--image-size', 96, '--batch-size', 3, '--epochs', 1]
        options += ('train_dataloader.num_workers=0', 'train_dataloader.persistent_workers=False')
        options += ('optim_wrapper.type=OptimWrapper', 'custom_hooks=[]', 'param_scheduler=None', 'val_dataloader=None')
        options += (f'optim_wrapper.optimizer.lr={lr}',)
        assert mine_mm('train', config, *flags, '--cfg-options', *options) == 0
        weights = open_checkpoint(tmp_path / name / 'last.pth')['state_dict']
        return torch.cat([value.flatten() for key, value in weights.items() if key.endswith(('weight', 'bias'))])

    monkeypatch.setattr(torch.backends.cudnn, 'allow_tf32', False)
    plain = train('plain', 'train_cfg.type=EpochBasedTrainLoop')
    start = train('start', 'train_cfg.type=EpochBasedTrainLoop', lr=0.0)
    if not torch.cuda.is_available():
        monkeypatch.setattr(graphed_loop, 'can_record', lambda _: True)
        monkeypatch.setattr(graphed_loop, 'CudaGraph', Replayed)
        monkeypatch.setattr(Replayed, 'made', 0)
    monkeypatch.setattr(graphed_loop, 'ROWS_AT_ONCE', 4)
    replays, replay = [], graphed_loop.CudaGraph.__call__
    monkeypatch.setattr(graphed_loop.CudaGraph, '__call__', lambda *args: replays.append(1) or replay(*args))
    graphed = train('graphed')
    assert len(replays) == 3  # every step of the epoch
    assert 'without CUDA graphs' not in capsys.readouterr().out
    assert torch.cuda.is_available() or Replayed.made >= 2  # the last batch is smaller
    assert (graphed - plain).norm() < 0.1 * (plain - start).norm()


def obstacle_for(model):
    wrapper = SimpleNamespace(_accumulative_counts=1)
    return graphed_loop._obstacle(SimpleNamespace(model=model, distributed=False, optim_wrapper=wrapper))


@pytest.mark.parametrize(
    ('setting', 'value', 'steps_aside'),
    [
        ('loss_bbox.loss_weight', 2.0, False),
        ('loss_bbox.type', 'GIoULoss', True),
        ('loss_cls.type', 'QualityFocalLoss', True),
        ('loss_cls.class_weight', [2.0] * 80, True),
    ],
)
def test_only_losses_known_to_be_safe_are_recorded(build_model, setting, value, steps_aside):
    obstacle = obstacle_for(build_model('yolov8_n_cpu', **{f'model.bbox_head.{setting}': value}))
    assert obstacle.startswith(setting.partition('.')[0]) if steps_aside else obstacle is None


@pytest.mark.parametrize('config', ['shipped_workers', 'workers_finetune', 'lienet_yolov8-hfe_n_cpu', 'shipped_smoke'])
def test_our_recipes_meet_no_obstacle(build_model, config):
    assert obstacle_for(build_model(config)) is None


def test_the_default_loss_reads_no_value_and_copies_nothing_from_the_host(build_model):
    """Tensors on the meta device have no values, so a shape or a branch that depends on one raises."""
    from torch.overrides import TorchFunctionMode

    class NoHostData(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            assert function not in (torch.tensor, torch.as_tensor, torch.Tensor.new_tensor, torch.Tensor.to)
            return function(*args, **kwargs or {})

    head = build_model('yolov8_n_cpu').bbox_head.to('meta')
    with torch.device('meta'):
        maps = [[torch.empty(2, width, n, n, requires_grad=True) for n in (8, 4, 2)] for width in (80, 64)]
        objects = graphed_loop.Objects(torch.zeros(5).long(), torch.zeros(5).long(), torch.zeros(5, 4))
    with NoHostData():
        sum(head.loss_by_objects(*maps, objects, objects).values()).backward()
    assert all(level.grad.shape == level.shape for levels in maps for level in levels)
