import uuid

import pytest
import torch
from mmengine.hooks import Hook
from mmengine.model import BaseModel
from mmengine.runner import Runner

from mine_mm.config.loading import load_config
from mine_mm.engine.runner import timed_loop
from mine_mm.errors import UserError


class Line(BaseModel):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(()))

    def forward(self, x, mode):
        return dict(loss=(self.weight * x).square().mean())


class Clock(Hook):
    """Each step takes `pace` seconds, but for the first, which takes an hour."""

    def __init__(self, pace):
        self.pace, self.now, self.rates, self.seen, self.lasts = pace, 0.0, [], [], []

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        self.now += self.pace if self.rates else 3600
        self.rates.append(runner.optim_wrapper.get_lr()['lr'][0])
        self.seen += data_batch['x'].tolist()
        self.lasts.append(self.is_last_train_iter(runner))


@pytest.fixture
def train(tmp_path, monkeypatch):
    def run(pace, schedule=None, **settings):
        monkeypatch.setattr(timed_loop, 'perf_counter', lambda: clock.now)
        monkeypatch.setattr(Runner, '_log_env', lambda *_: None)
        Runner(
            Line(),
            tmp_path,
            train_dataloader=dict(
                dataset=[dict(x=float(n)) for n in range(10)],
                batch_size=2,
                sampler=dict(type='DefaultSampler'),
                collate_fn=dict(type='default_collate'),
            ),
            train_cfg=dict(type='TimedTrainLoop', max_epochs=4, minutes=1),
            optim_wrapper=dict(optimizer=dict(type='SGD', lr=1e-3)),
            param_scheduler=schedule or dict(type='LinearLR', start_factor=1.0, end_factor=0.25),
            custom_hooks=[clock := Clock(pace)],
            default_scope='mmengine',
            experiment_name=uuid.uuid4().hex,
            **settings,
        ).train()
        return clock

    return run


@pytest.mark.parametrize(('pace', 'steps'), [(0.5, 30), (5, 3)])
def test_the_whole_schedule_fits_the_time_at_any_speed(train, pace, steps):
    clock = train(pace)
    assert clock.now == 3600 + 60
    assert clock.rates[1:] == pytest.approx([rate for rate in (1e-3, 75e-5, 5e-4, 25e-5) for _ in range(steps)])
    assert clock.lasts == [False] * 4 * steps + [True]


def test_each_pass_has_every_sample_in_a_new_order(train):
    seen = train(0.5).seen
    assert sorted(seen[:10]) == sorted(seen[10:20]) == list(range(10)) and seen[:10] != seen[10:20]


def test_a_resumed_run_gets_the_time_that_was_left(train, tmp_path):
    train(0.5)
    clock = train(0.5, resume=True, load_from=str(tmp_path / 'epoch_3.pth'))
    assert clock.now == 3600 + 15 and clock.rates == pytest.approx([25e-5] * 31)


def test_a_schedule_that_counts_steps_is_refused(train):
    with pytest.raises(UserError, match='CosineAnnealingLR counts steps'):
        train(1, dict(type='CosineAnnealingLR', convert_to_iter_based=True))
    with pytest.raises(UserError, match='counts steps'):
        load_config('pfvnet_haze_100k', {'train_cfg.minutes': 1})


def test_minutes_give_a_stock_config_the_loop():
    assert load_config('fcos_r18_cpu', {'train_cfg.minutes': 1}).train_cfg.type == 'TimedTrainLoop'
