"""A fast path that falls back gives the same results, so only these would notice."""

import pytest
import torch

from mine_mm.apis import Inferencer, compiling
from mine_mm.models.dense_heads import YOLOv8Head


@pytest.mark.parametrize('name', ['shipped workers', 'shipped smoke', 'workers', 'smoke', 'coal'])
def test_once_a_shape_is_known_no_layer_runs_in_torch(checkpoints, photo, monkeypatch, name):
    inferencer = Inferencer(checkpoints.get(name, name.removeprefix('shipped ')), fused='smoke' in name)
    inferencer(photo)
    called, call = [], torch.nn.Module._call_impl
    monkeypatch.setattr(torch.nn.Module, '_call_impl', lambda *args, **kw: called.append(args[0]) or call(*args, **kw))
    monkeypatch.setattr(compiling.Compiling, '_runner', lambda *_: pytest.fail('it compiled again'))
    monkeypatch.setattr(YOLOv8Head, 'predict_by_feat', lambda *_, **__: pytest.fail("it took mmdet's own steps"))
    inferencer(photo[::-1])
    assert [type(module).__name__ for module in called] == []
