import pytest
import torch
from mmengine.device import get_device

from mine_mm.compat.checkpoints import read_checkpoint
from mine_mm.compat.cpu_amp import CpuAmpOptimWrapper

pytestmark = pytest.mark.skipif(get_device() != 'cpu', reason='an accelerator uses the stock wrapper')
AMP = dict(type='AmpOptimWrapper', loss_scale='dynamic', dtype='bfloat16')


def test_it_trains_in_bfloat16_to_nearly_the_same_weights(make_runner):
    full, mixed = make_runner(4).train(), make_runner(4, wrapper=AMP).train()
    assert (full.dtypes, mixed.dtypes) == ({torch.float32}, {torch.bfloat16})
    torch.testing.assert_close(mixed.state_dict(), full.state_dict(), atol=0.02, rtol=0)


@pytest.mark.parametrize(('fast', 'dtype'), [(True, torch.bfloat16), (False, torch.float32)])
def test_by_default_it_follows_the_processor(make_runner, monkeypatch, fast, dtype):
    monkeypatch.setattr('mine_mm.compat.cpu_amp.has_fast_bfloat16', lambda: fast)
    assert make_runner(2, wrapper=dict(type='AmpOptimWrapper')).train().dtypes == {dtype}


@pytest.mark.parametrize('layout', [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize(('kernel', 'groups'), [(1, 1), (3, 1), (3, 64), (7, 1)])
@pytest.mark.parametrize('height', [1, 2, 5])
def test_a_strided_convolution_learns_rightly_from_a_map_one_column_wide(height, kernel, groups, layout):
    torch.manual_seed(0)
    conv = torch.nn.Conv2d(64, 64, kernel, 2, kernel // 2, groups=groups).to(memory_format=layout)
    wrapper = CpuAmpOptimWrapper(dtype='bfloat16', optimizer=torch.optim.SGD(conv.parameters(), lr=1))
    for maps in torch.randn(5, 4, 64, height, 1):
        full = conv(maps)
        with wrapper.optim_context(conv):
            mixed = conv(maps.to(memory_format=layout)).float()
        torch.testing.assert_close(mixed, full, atol=0.05, rtol=0)
        gradients = [torch.autograd.grad(output.sum(), conv.weight) for output in (mixed, full)]
        torch.testing.assert_close(*gradients, atol=0.1, rtol=0.02)


def test_it_resumes_a_checkpoint_that_has_a_loss_scaler(make_runner, tmp_path):
    whole = make_runner(4, wrapper=AMP).train()
    checkpoint = read_checkpoint(tmp_path / 'run/iter_2.pth')
    checkpoint['optimizer']['loss_scaler'] = dict(scale=65536.0)
    torch.save(checkpoint, tmp_path / 'gpu.pth')
    resumed = make_runner(4, wrapper=AMP, resume=True, load_from=str(tmp_path / 'gpu.pth')).train()
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)
