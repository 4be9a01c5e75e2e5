import os
from uuid import uuid4

import numpy as np
import pytest
import torch

from mine_mm import compat

compat.apply()

from mmengine.evaluator import BaseMetric  # noqa: E402
from mmengine.model import BaseModel  # noqa: E402
from mmengine.runner import Runner  # noqa: E402


class Payload:
    """Unpickling it makes a folder."""

    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


@pytest.fixture
def payload(tmp_path):
    return Payload(tmp_path / 'marker')


class Numbers(torch.utils.data.Dataset):
    def __init__(self):
        self.metainfo = dict(classes=('矿工', 'helmet'), palette=np.array([[1, 2, 3], [4, 5, 6]], np.uint8))
        self.loaded = []

    def __len__(self):
        return 10

    def __getitem__(self, index):
        self.loaded.append(index)
        return dict(inputs=torch.tensor([float(index)]))


class Line(BaseModel):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(1, 1)
        self.batches = []
        self.dtypes = set()

    def forward(self, inputs, mode):
        outputs = self.linear(inputs)
        if mode == 'predict':
            return outputs
        self.batches.append(inputs.flatten().int().tolist())
        self.dtypes.add(outputs.dtype)
        return dict(loss=(outputs - 2 * inputs).square().mean())


class AlwaysBetter(BaseMetric):
    default_prefix = 'toy'
    score = np.float64(0)

    def process(self, data_batch, data_samples):
        self.results.append(0)

    def compute_metrics(self, results):
        AlwaysBetter.score += 1
        return dict(accuracy=self.score, top=self.score)


@pytest.fixture
def make_runner(tmp_path):
    """A runner that fits a line for `steps` steps, and saves a checkpoint after each."""

    def make(steps, *, folder='run', sampler='InfiniteSampler', loader=(), best=None, wrapper=(), **settings):
        torch.manual_seed(0)
        batching = dict(batch_size=3, collate_fn=dict(type='default_collate'))
        return Runner(
            model=Line(),
            work_dir=str(tmp_path / folder),
            train_dataloader=dict(dataset=Numbers(), sampler=dict(type=sampler), **batching, **dict(loader)),
            train_cfg=dict(by_epoch=False, max_iters=steps, val_interval=steps),
            val_dataloader=dict(dataset=Numbers(), sampler=dict(type='DefaultSampler'), **batching),
            val_cfg={},
            val_evaluator=[AlwaysBetter()],
            optim_wrapper=dict(optimizer=dict(type='SGD', lr=0.005, momentum=0.5), **dict(wrapper)),
            default_hooks=dict(checkpoint=dict(type='CheckpointHook', by_epoch=False, interval=1, save_best=best)),
            randomness=dict(seed=0),
            experiment_name=uuid4().hex,
            default_scope=None,
            log_level='ERROR',
            **settings,
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Runner, '_log_env', lambda *args: None)  # It starts compilers to ask for their versions.
        patch.setattr('mmengine.runner.loops.time.sleep', lambda seconds: None)
        yield make
