import json
import shutil

import pytest
import torch
from skimage.metrics import peak_signal_noise_ratio

from mine_mm.apis.testing import test as run_test
from mine_mm.apis.training import train
from mine_mm.checkpoints.format import open_checkpoint, stamp_of
from mine_mm.data.images import read_image, write_image
from mine_mm.engine.hooks import DegradedScoresHook

DUSTY = 'deeplabv3plus_r18_dust_cpu'


def test_a_dust_config_scores_the_images_as_they_are_and_a_dusty_copy_beside(mine_mm, checkpoints, faces, tmp_path):
    def score(config, data, **flags):
        return run_test(config, checkpoints['coal'], {'data.root': str(data)}, work_dir=tmp_path / 'out', **flags)

    both = score(DUSTY, faces, show_dir=tmp_path / 'shown')
    report = json.loads((tmp_path / 'out/metrics.json').read_bytes())
    assert 'degraded by DustMistSynthesis' in (tmp_path / 'out/table.md').read_text('utf-8')
    sheets = [(tmp_path / 'out' / place / 'before_after.jpg').read_bytes() for place in ('.', 'degraded')]
    assert sheets[0] != sheets[1] and len(list(tmp_path.glob('shown/**/*.jpg'))) == 6

    assert mine_mm('degrade', faces, '--out', tmp_path / 'dusty') == 0
    clean, dusty = (score('deeplabv3plus_r18_cpu', data) for data in (faces, tmp_path / 'dusty'))
    assert clean['mIoU'] != dusty['mIoU']
    assert both == clean | {f'degraded/{name}': value for name, value in dusty.items()}
    assert (report['metrics'], report['degraded']['metrics']) == (clean, dusty)
    assert not list(tmp_path.glob('out/degraded/*'))  # the later tests degraded nothing


def test_validation_gives_both_and_the_second_changes_no_weight(faces, tmp_path, monkeypatch):
    flags = {'data.root': str(faces), 'image_size': 64, 'crop_size': 48, 'model.pretrained': None}
    flags |= {'train_cfg.max_epochs': 2, 'train_cfg.val_interval': 1, 'train_dataloader.batch_size': 4}
    run = train(DUSTY, flags, work_dir=tmp_path / 'a')
    validation = stamp_of(checkpoint := open_checkpoint(run / 'last.pth'))['validation']
    data = shutil.copytree(faces, tmp_path / 'val', ignore=shutil.ignore_patterns('test'))
    tested = run_test(DUSTY, run / 'last.pth', {'data.root': str(data)}, work_dir=tmp_path / 'test')
    assert {'mIoU', 'degraded/mIoU'} <= tested.keys()
    assert tested == pytest.approx({name: validation[name] for name in tested})
    assert checkpoint['message_hub']['runtime_info']['best_signed_score'] == max(
        scores['mIoU'] for _, scores in checkpoint['message_hub']['runtime_info']['validations']
    )
    monkeypatch.setattr(DegradedScoresHook, 'after_val_epoch', lambda *_, **__: None)
    without = open_checkpoint(train(DUSTY, flags, work_dir=tmp_path / 'b') / 'last.pth')
    torch.testing.assert_close(dict(without['state_dict']), dict(checkpoint['state_dict']), atol=0, rtol=0)


def test_an_enhancer_is_scored_on_real_pairs_where_there_are_any(dedust, photo, tmp_path):
    checkpoint = open_checkpoint(dedust)
    validation = stamp_of(checkpoint)['validation']
    assert 'PSNR' not in validation
    assert checkpoint['message_hub']['runtime_info']['best_signed_score'] == validation['degraded/PSNR']

    for side, picture in dict(clear=photo, hazy=photo // 2 + 90).items():
        write_image(tmp_path / f'pairs/test/{side}/a.png', picture)
    flags = {'data.root': str(tmp_path / 'pairs'), 'clahe': None}
    scores = run_test(str(dedust.with_name('config.py')), dedust, flags, work_dir=tmp_path / 'out')
    wanted = peak_signal_noise_ratio(photo, read_image(tmp_path / 'pairs/test/hazy/a.png'))
    assert scores['input_PSNR'] == pytest.approx(wanted) != scores['degraded/input_PSNR']


def test_a_darkened_detector_is_scored_both_ways_with_tta(checkpoints, scenes, tmp_path):
    flags = {'data.root': str(scenes), 'degradation.type': 'LowLightSynthesis'}
    scores = run_test('lienet_yolov8-hfe_n_cpu', checkpoints['workers'], flags, work_dir=tmp_path, tta=True)
    assert scores['threshold'] == scores['degraded/threshold'] and {'mAP50', 'degraded/mAP50'} <= scores.keys()
    assert (tmp_path / 'degraded/pr_curves.png').is_file()
