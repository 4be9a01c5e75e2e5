import json
import shutil

import numpy as np
import pytest
from mmengine.registry import DATASETS, init_default_scope

from mine_mm.checkpoints.format import open_checkpoint, stamp_of
from mine_mm.config.loading import load_config
from mine_mm.config.resolve import resolve_for_training
from mine_mm.data.images import read_image
from mine_mm.imaging.fusion import Fusion


@pytest.fixture(scope='module')
def fused(mine_mm, sequences, tmp_path_factory):
    """The same data after `mine-mm fuse`, with its labels."""
    folder = tmp_path_factory.mktemp('fused')
    assert mine_mm('fuse', sequences, '--out', folder, '--method', 'relative_motion', '--noise-floor', 2) == 0
    for file in sequences.rglob('*.txt'):
        shutil.copy(file, folder / file.relative_to(sequences))
    return folder


def datasets(name, data, tmp_path, **overrides):
    config = load_config(name, {'data.root': str(data), 'image_size': 384, **overrides})
    resolve_for_training(config, tmp_path)
    init_default_scope('mmdet')
    return config, *(DATASETS.build(config[f'{loop}_dataloader'].dataset) for loop in ('train', 'val'))


def test_both_pipelines_load_what_a_stream_gives(sequences, tmp_path):
    config, train, val = datasets('yolov8_n_40e_entropy-fusion', sequences, tmp_path, **{'fusion.spacing': 2})
    assert (config.fusion.seconds, config.test_pipeline[0].type) == (1.0, 'LoadImageFromFile')
    for dataset in (train, val):
        files = sorted((sequences / dataset.split / 'camera_000').glob('*.jpg'))
        for number, expected in enumerate(Fusion(spacing=2).stream(map(read_image, files))):
            loaded = dataset.pipeline.transforms[0](dataset.get_data_info(number))
            np.testing.assert_array_equal(loaded['img'], expected)


@pytest.mark.parametrize('name', ['yolov8_n_40e_relative-motion', 'yolov8_n_cpu'])
def test_fused_frames_are_not_fused_again_and_the_model_records_how_they_were(fused, tmp_path, name):
    config, train, _ = datasets(name, fused, tmp_path)
    assert Fusion.from_setting(config.fusion) == Fusion('relative_motion', seconds=0.5, noise_floor=2)
    info = train.get_data_info(2)
    np.testing.assert_array_equal(train.pipeline.transforms[0](dict(info))['img'], read_image(info['img_path']))


def test_a_test_fuses_as_the_checkpoint_was_trained(mine_mm, smoke_run, sequences, fused, tmp_path):
    assert stamp_of(open_checkpoint(smoke_run / 'last.pth'))['config']['fusion']['seconds'] == 0.5
    found = []
    for data, flags in ((sequences, []), (fused, []), (sequences, ['--cfg-options', 'fusion.method=sum'])):
        out = tmp_path / f'{len(found)}'
        words = ['--data', data, '--work-dir', out, '--out', out / 'found.pkl', *flags]
        options = ['--cfg-options', 'model.test_cfg.score_thr=0']
        assert mine_mm('test', 'yolov8-hpc_n_40e_relative-motion', smoke_run / 'last.pth', *words, *options) == 0
        found.append(
            [row['pred_instances']['scores'].tolist() for row in np.load(out / 'found.pkl', allow_pickle=True)]
        )
        metrics = json.loads((out / 'metrics.json').read_text(encoding='utf-8'))['metrics']
        assert {'true_alarm_rate', 'false_alarm_rate'} <= set(metrics)
    assert found[0] == found[1] != found[2]
    sheet = read_image(tmp_path / '0/before_after.jpg').astype(int)
    assert abs(sheet[..., 1] - sheet[..., 2]).mean() < 15  # the real frames; motion channels are green


def test_frames_fused_another_way_are_refused(mine_mm, smoke_run, fused, tmp_path, capsys):
    other = shutil.copytree(fused, tmp_path / 'other')
    for file in other.rglob('fusion.json'):
        file.write_text('{"method": "sum"}', encoding='utf-8')
    assert (
        mine_mm('test', smoke_run / 'config.py', smoke_run / 'last.pth', '--data', other, '--work-dir', tmp_path / 't')
        == 1
    )
    assert 'is fused already' in capsys.readouterr().err


def test_stills_are_refused(mine_mm, scenes, tmp_path, capsys):
    assert mine_mm('train', 'yolov8_n_40e_relative-motion', '--data', scenes, '--work-dir', tmp_path) == 1
    assert 'unrelated stills' in capsys.readouterr().err
