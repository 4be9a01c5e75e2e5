import json
import pickletools
import socket
import zipfile

import cv2
import numpy as np
import pytest
import torch
from skimage import data

from mine_mm.apis import Inferencer
from mine_mm.apis.testing import test as run_test
from mine_mm.checkpoints.format import open_checkpoint
from mine_mm.data.images import write_image
from mine_mm.datasets.transforms import DustMistSynthesis
from mine_mm.imaging.low_light import darken_by_exposure
from mine_mm.imaging.plumes import plume
from mine_mm.runtime.named import SHIPPED, SHIPPED_FOLDER

LOW_LIGHT = ['lowlight', 'lowlight-zeroref']
PHOTOS = [np.ascontiguousarray(load()[..., ::-1]) for load in (data.astronaut, data.coffee, data.chelsea)]


def dark(picture, seed=0):
    return darken_by_exposure(picture, np.random.default_rng(seed), exposure=2**-6, full_well=8000, read_noise=2)


def gains(inferencer, spoil):
    results = zip(inferencer(map(spoil, PHOTOS)), PHOTOS, strict=True)
    return [cv2.PSNR(result.enhanced, photo) - cv2.PSNR(result.image, photo) for result, photo in results]


def test_together_they_are_small_and_hold_no_path():
    files = [SHIPPED_FOLDER / f'{name}.pth' for name in SHIPPED]
    assert sum(file.stat().st_size for file in files) < 25e6
    for file in files:
        with zipfile.ZipFile(file) as archive:
            pickled = archive.read(next(name for name in archive.namelist() if name.endswith('data.pkl')))
        texts = [text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str)]
        assert [text for text in texts if '/' in text and not text.startswith('hf://')] == []


@pytest.mark.parametrize('name', SHIPPED)
def test_each_names_its_training_data_and_that_datas_terms(name):
    (row,) = [
        line for line in (SHIPPED_FOLDER / 'README.md').read_text('utf-8').splitlines() if f'`{name}.pth`' in line
    ]
    _, data, credit, terms = (cell.strip() for cell in row.strip('|').split('|'))
    assert data and credit and terms.startswith(('CC BY', 'None stated'))


def test_one_line_finds_a_person_offline_beside_a_folder_of_the_models_name(mine_mm, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, 'getaddrinfo', lambda *_, **__: pytest.fail('it reached for the network'))
    monkeypatch.chdir(tmp_path)
    write_image(tmp_path / 'workers/photo.jpg', PHOTOS[0])
    assert mine_mm('predict', 'workers', 'workers', '--out', 'out') == 0
    found = json.loads((tmp_path / 'out/predictions.jsonl').read_text())['detections']
    x1, y1, x2, y2 = next(each['box'] for each in found if each['label'] == 'person')
    assert x1 < 190 < 260 < x2 and y1 < 80 < 170 < y2  # her face


@pytest.mark.parametrize('name', [*LOW_LIGHT, 'dedust'])
def test_a_clear_and_well_lit_photo_is_left_nearly_alone(name):
    assert min(cv2.PSNR(result.enhanced, result.image) for result in Inferencer(name)(PHOTOS)) > 30


@pytest.mark.parametrize('name', LOW_LIGHT)
def test_a_dark_photo_comes_back_and_a_lamp_keeps_its_detail(name):
    inferencer = Inferencer(name)
    assert sum(weight.numel() for weight in Inferencer(name, exact=True).model.network.parameters()) < 100_000
    assert min(gains(inferencer, dark)) > 8
    picture = dark(PHOTOS[0])
    picture[200:280, 200:280] = np.where(np.arange(80) // 4 % 2, 200, 240)[:, None]
    lamp = inferencer(picture)[0].enhanced[216:264, 216:264]
    assert lamp.std() > 0.5 * picture[216:264, 216:264].std() and (lamp == 255).mean() < 0.01


@pytest.mark.parametrize('name', LOW_LIGHT)
def test_the_dark_half_of_a_lit_photo_is_lifted_and_the_other_is_left(name):
    picture = PHOTOS[2].copy()
    picture[:, 225:] //= 12
    found = Inferencer(name)(picture)[0].enhanced
    assert found[:, 260:].mean() > 4 * picture[:, 260:].mean() and cv2.PSNR(found[:, :200], picture[:, :200]) > 25


@pytest.mark.parametrize('name', [*LOW_LIGHT, 'dedust'])
def test_a_still_scene_does_not_flicker(name):
    def frame(seed):
        scene, moment = np.random.default_rng(0), np.random.default_rng(seed)
        return (
            dark(PHOTOS[2], seed) if name in LOW_LIGHT else DustMistSynthesis('high').degrade(PHOTOS[2], scene, moment)
        )

    assert np.std([result.enhanced.mean() for result in Inferencer(name)(map(frame, range(8)))]) < 0.5


def test_dust_is_thinned():
    found = gains(Inferencer('dedust'), lambda photo: DustMistSynthesis('high', fixed=True)(dict(img=photo))['img'])
    assert min(found) > 0 and np.mean(found) > 2


@pytest.mark.parametrize(('step', 'expected'), [(6, 0.615), pytest.param(1, 0.589, marks=pytest.mark.slow)])
def test_workers_keeps_its_accuracy(shared_data, tmp_path, step, expected):
    data, listed = shared_data / 'mine-cctv', tmp_path / 'frames.txt'
    listed.write_text('\n'.join((data / 'val.txt').read_text(encoding='utf-8').splitlines()[::step]), encoding='utf-8')
    overrides = {'data.root': str(data), 'data.val_list': str(listed)}
    scores = run_test('workers_finetune', SHIPPED_FOLDER / 'workers.pth', overrides, work_dir=tmp_path / 'out')
    assert scores['mAP50'] == pytest.approx(expected, abs=0.005)


def test_a_plume_is_flagged_and_the_still_scene_is_not():
    scene, inferencer = cv2.resize(PHOTOS[1], (320, 320)), Inferencer('smoke', fps=2)
    opacities = [cv2.resize(opacity, (320, 320))[..., None] for opacity, _ in plume(np.random.default_rng(5), 5)]
    smoky = [(scene + (200.0 - scene) * opacity).astype(np.uint8) for opacity in opacities]
    assert len(inferencer(smoky)[2]) > 0 == len(inferencer([scene] * 5)[2])


def test_fine_tuning_keeps_the_classes_that_it_knows_by_name(mine_mm, scenes, tiny, tmp_path):
    options = ['--cfg-options', 'optim_wrapper.optimizer.lr=0.0']
    flags = ['--data', scenes, '--classes', 'lamp', 'worker', 'helmet', '--work-dir', tmp_path, *tiny, *options]
    assert mine_mm('train', 'workers_finetune', *flags) == 0
    key = 'bbox_head.class_branches.1.2.weight'
    ours, shipped = (
        open_checkpoint(file)['state_dict'][key] for file in (tmp_path / 'last.pth', SHIPPED_FOLDER / 'workers.pth')
    )
    torch.testing.assert_close(ours[2], shipped[1].float())


@pytest.mark.parametrize('name', ['workers', 'smoke', 'lowlight'])
def test_it_exports(mine_mm, tmp_path, name):
    assert mine_mm('export', name, '--out', tmp_path / 'out') == 0
    assert Inferencer(tmp_path / 'out').description.fusion == Inferencer(name).description.fusion
