import json
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from mine_mm.checkpoints.format import open_checkpoint, stamp_of
from mine_mm.checkpoints.weights import weights_under
from mine_mm.data.images import read_image, write_image
from mine_mm.models.enhancers import LIENet

BLIND = ['NIQE', 'BRISQUE'] if find_spec('brisque') else ['NIQE']


@pytest.fixture
def pairs(scenes, tmp_path):
    for folder in ('low', 'high'):
        (tmp_path / 'pairs' / folder).mkdir(parents=True)
    for file in (scenes / 'images/test').iterdir():
        low = read_image(file)[:201, :203]
        write_image(tmp_path / 'pairs/low' / f'{file.stem}.png', low)
        write_image(
            tmp_path / 'pairs/high' / f'{file.stem}.bmp', (255 * (low / 255) ** [0.3, 0.4, 0.5]).astype(np.uint8)
        )
    return tmp_path / 'pairs'


def test_scores_equal_scikit_images_on_8_bit_rgb_outputs(mine_mm, stage_one, pairs, tmp_path):
    assert mine_mm('test', 'lienet_cpu', stage_one / 'last.pth', '--data', pairs, '--work-dir', tmp_path / 'out') == 0
    network, expected = LIENet(map_stride=8), []
    network.load_state_dict(weights_under('generator.', open_checkpoint(stage_one / 'last.pth')['state_dict']))
    for file in (pairs / 'low').iterdir():
        low, high = (read_image(path)[..., ::-1].copy() for path in (file, pairs / 'high' / f'{file.stem}.bmp'))
        out = (
            (network(torch.from_numpy(low).permute(2, 0, 1)[None] / 255)[0].permute(1, 2, 0) * 255)
            .round()
            .byte()
            .numpy()
        )
        similarity = structural_similarity(
            high, out, channel_axis=2, gaussian_weights=True, use_sample_covariance=False
        )
        expected.append((peak_signal_noise_ratio(high, out), similarity))
    metrics = json.loads((tmp_path / 'out/metrics.json').read_text(encoding='utf-8'))['metrics']
    assert list(metrics) == ['PSNR', 'SSIM', *BLIND, 'input_PSNR']
    assert (metrics['PSNR'], metrics['SSIM']) == pytest.approx(np.mean(expected, axis=0), abs=1e-4)
    assert (tmp_path / 'out/before_after.jpg').exists()


def test_an_unpaired_folder_is_scored_by_niqe_alone(stage_one):
    assert list(stamp_of(open_checkpoint(stage_one / 'best.pth'))['validation']) == [*BLIND, 'loss_pixels', 'val_loss']


def test_a_degradation_makes_pairs_of_clean_images(mine_mm, stage_one, pairs, tmp_path):
    flags = ['--data', pairs / 'high', '--work-dir', tmp_path / 'out']
    (tmp_path / 'dark.py').write_text(
        "_base_ = 'mine_mm::lienet/lienet_cpu.py'\ndegradation = dict(type='LowLightSynthesis')"
    )
    results = []
    for seed in (1, 2):
        assert (
            mine_mm(
                'test', tmp_path / 'dark.py', stage_one / 'last.pth', *flags, '--cfg-options', f'randomness.seed={seed}'
            )
            == 0
        )
        results.append(json.loads((tmp_path / 'out/metrics.json').read_text(encoding='utf-8')))
    assert results[0] == results[1]
    assert 'PSNR' in results[0]['degraded']['metrics'] and 'PSNR' not in results[0]['metrics']


@pytest.mark.parametrize('config', ['lienet_cpu', 'zero-dce_90e'])
def test_training_brightens_dark_pictures(mine_mm, pairs, config, tmp_path):
    flags = [
        '--image-size',
        32,
        '--epochs',
        12,
        '--cfg-options',
        'optim_wrapper.optimizer.lr=0.002',
        'train_cfg.val_interval=6',
    ]
    single = ['train_dataloader.num_workers=0', 'train_dataloader.persistent_workers=False']
    assert mine_mm('train', config, '--data', pairs, '--work-dir', tmp_path / 'run', *flags, *single) == 0
    exposure = open_checkpoint(tmp_path / 'run/last.pth')['message_hub']['log_scalars']['train/loss_exposure'].data[0]
    assert exposure[-1] < 0.8 * exposure[0]


@pytest.mark.filterwarnings('ignore::RuntimeWarning')
@pytest.mark.parametrize('shape', [(3, 40, 40), (3, 200, 200)])
def test_small_or_black_images_have_no_niqe_and_do_not_crash(shape):
    from mine_mm.evaluation.enhancement_metric import EnhancementMetric

    metric = EnhancementMetric()
    white, black = torch.full(shape, 255.0), torch.zeros(shape)
    metric.process(None, [dict(img_path='a', input=0.9 * white, gt_img=white, output=dict(pred_img=black))])
    assert metric.evaluate(1) == pytest.approx(dict(PSNR=0, SSIM=1e-4, input_PSNR=20), abs=1e-5)
