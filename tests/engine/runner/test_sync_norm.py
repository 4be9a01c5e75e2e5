import subprocess
import sys

import pytest
import torch

from mine_mm.checkpoints.format import open_checkpoint, stamp_of

# Each of two processes holds its layer against a plain batch norm on both shares, then trains DeepLabV3+.
SCRIPT = """
import copy, sys, torch
from mine_mm.cli.main import main
from mine_mm.engine.runner.sync_norm import sync_on_cpu

rank, store, *words = sys.argv[1:]
torch.distributed.init_process_group('gloo', init_method=store, rank=int(rank), world_size=2)
torch.manual_seed(0)
plain, share = torch.nn.BatchNorm2d(3), [slice(0, 1), slice(1, 4)][int(rank)]
torch.nn.init.normal_(plain.weight)
ours = sync_on_cpu(torch.nn.SyncBatchNorm.convert_sync_batchnorm(copy.deepcopy(plain)))
whole, slope = (3 * torch.randn(4, 3, 5, 2) + 7).requires_grad_(), torch.randn(4, 3, 5, 2)
part = whole[share].detach().requires_grad_()
(wanted := plain(whole)).backward(slope)
(found := ours(part)).backward(slope[share])
torch.distributed.all_reduce(ours.weight.grad)
torch.testing.assert_close(
    [found, part.grad, ours.weight.grad, ours.state_dict(), ours.eval()(part)],
    [wanted[share], whole.grad[share], plain.weight.grad, plain.state_dict(), plain.eval()(part)],
)
sys.exit(main(words))
"""


@pytest.mark.slow
def test_syncbn_without_a_gpu_is_a_batch_norm_over_all_processes(faces, tmp_path, monkeypatch):
    """With one image each, the head's pooled map can be normalised only across them."""
    monkeypatch.setenv('CUDA_VISIBLE_DEVICES', '')
    words = [
        'train',
        'deeplabv3plus_r18_dust_cpu',
        '--data',
        faces,
        '--work-dir',
        tmp_path / 'run',
        '--launcher',
        'pytorch',
    ]
    words += ['--image-size', 64, '--batch-size', 1, '--epochs', 1, '--cfg-options', 'model.pretrained=None']
    words += ['crop_size=48', 'model.decode_head.norm_cfg.type=SyncBN', 'sync_bn=torch']
    store = (tmp_path / 'store').as_uri()
    processes = [subprocess.Popen([sys.executable, '-c', SCRIPT, *map(str, [n, store, *words])]) for n in range(2)]
    try:
        assert [process.wait(300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    weights = (checkpoint := open_checkpoint(tmp_path / 'run/last.pth'))['state_dict']
    assert 'degraded/mIoU' in stamp_of(checkpoint)['validation']
    assert not weights['decode_head.image_pool.1.bn.running_mean'].equal(torch.zeros(64))
