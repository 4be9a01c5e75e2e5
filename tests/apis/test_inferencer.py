import shutil
import tracemalloc

import numpy as np
import pytest
import torch

from mine_mm.apis import Detections, Enhancement, Inferencer, Segmentation
from mine_mm.apis.testing import test as run_test
from mine_mm.checkpoints.format import open_checkpoint
from mine_mm.config.loading import load_config
from mine_mm.data.images import read_image, write_image
from mine_mm.errors import UserError


def same(first, second):
    lines = [[result.to_json() | dict(source=None, frame=None) for result in results] for results in (first, second)]
    return lines[0] == lines[1] and all(np.array_equal(a.draw(), b.draw()) for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize(('name', 'kind'), [('workers', Detections), ('coal', Segmentation), ('enhancer', Enhancement)])
def test_a_path_its_array_a_list_a_folder_and_a_video_agree(checkpoints, photo, write_video, tmp_path, name, kind):
    inferencer, frames = (
        Inferencer(checkpoints[name], score_thr=0.01, exact=True),
        [photo[:101, :77], photo[99:200, 90:167]],
    )
    for number, frame in enumerate(frames):
        write_image(tmp_path / f'in/{number}.png', frame)
    results = inferencer(frames)
    assert [(type(result), result.draw().shape) for result in results] == [(kind, (101, 77, 3))] * 2
    assert not same(results[:1], results[1:])
    assert same(inferencer(frames[0]), results[:1]) and same(inferencer(str(tmp_path / 'in/0.png')), results[:1])
    assert same(inferencer(tmp_path / 'in'), results) and same(inferencer(np.stack(frames)), results)
    from_video = inferencer(write_video(tmp_path / 'a.mkv', frames))
    assert same(from_video, results) and [(r.frame, r.seconds) for r in from_video] == [(0, 0), (1, 0.1)]


@pytest.mark.parametrize('name', ['workers', 'smoke'])
def test_detections_are_a_tests_in_source_pixels(checkpoints, scenes, sequences, tmp_path, name):
    config, data, images = {
        'workers': ('lienet_yolov8-hfe_n_cpu', scenes, scenes / 'images/test'),
        'smoke': ('yolov8-hpc_n_40e_relative-motion', sequences, sequences / 'val'),
    }[name]
    run_test(config, checkpoints[name], {'data.root': str(data)}, work_dir=tmp_path, out=tmp_path / 'found.pkl')
    results = Inferencer(checkpoints[name], score_thr=0, exact=True)(images)
    for result, row in zip(results, np.load(tmp_path / 'found.pkl', allow_pickle=True), strict=True):
        np.testing.assert_array_equal(result.image, read_image(row['img_path']))
        np.testing.assert_allclose(result.scores[:3], row['pred_instances']['scores'][:3], atol=1e-4)
        np.testing.assert_allclose(result.boxes[0], row['pred_instances']['bboxes'][0], atol=0.05)


def test_a_fusing_model_keeps_its_spacing_and_never_fuses_twice(mine_mm, checkpoints, sequences, write_video, tmp_path):
    inferencer = Inferencer(checkpoints['smoke'], score_thr=0.02, fps=2, exact=True)
    folder = sequences / 'val/camera_000'
    frames = [read_image(file) for file in sorted(folder.glob('*.jpg'))]
    results = inferencer(folder)
    assert len(results[2]) and same(inferencer(frames), results)
    video = write_video(tmp_path / 'a.mkv', [frame for frame in frames for _ in range(5)])  # the model's 0.5 s
    assert same(inferencer(video)[::5], results)
    assert (
        mine_mm('fuse', sequences, '--out', tmp_path / 'fused', '--method', 'relative_motion', '--noise-floor', 2) == 0
    )
    fused = inferencer(tmp_path / 'fused/val/camera_000')
    assert [list(result) for result in fused] == [list(result) for result in results]
    assert list(Inferencer(checkpoints['smoke'], score_thr=0.02, fused=True, exact=True)(fused[2].image)[0]) == list(
        results[2]
    )
    for lone in (frames[0], shutil.copy(folder / 'camera_000_0.jpg', tmp_path)):
        with pytest.raises(UserError, match='consecutive frames'):
            inferencer(lone)


def test_a_stream_holds_no_past_frames(checkpoints, photo, write_video, tmp_path):
    inferencer, peaks = Inferencer(checkpoints['smoke']), []
    for count in (30, 90):
        video = write_video(tmp_path / f'{count}.mkv', [photo] * count)
        tracemalloc.start()
        assert sum(1 for _ in inferencer.stream(video)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 10 * photo.nbytes


def test_an_array_of_another_kind_is_refused(checkpoints, photo):
    inferencer = Inferencer(checkpoints['enhancer'])
    for wrong in (photo / 255, photo[..., 0], photo[:0], None):
        with pytest.raises(UserError, match='BGR uint8'):
            inferencer(wrong)


@pytest.mark.parametrize(
    ('key', 'value'),
    [
        ('model.type', 'antigravity'),
        ('model.host', 'os.system'),
        ('model.backbone.type', 'subprocess.Popen'),
        ('model.backbone._scope_', 'antigravity'),
        ('model.test_cfg.nms.type', 'print(1)'),
        ('model.test_cfg.nms.type', 'breakpoint'),
        ('model.teacher_config', 'other.py'),
        ('model.neck.type', ['os.system']),
    ],
)
def test_a_checkpoints_description_cannot_name_code(checkpoints, tmp_path, key, value):
    checkpoint = open_checkpoint(checkpoints['workers'])
    *parents, last = key.split('.')
    setting = checkpoint['meta']['mine_mm']['config']
    for parent in parents:
        setting = setting[parent]
    setting[last] = value
    torch.save(checkpoint, tmp_path / 'bad.pth')
    with pytest.raises(UserError, match="checkpoint's word"):
        Inferencer(tmp_path / 'bad.pth')


def test_a_checkpoints_imports_and_paths_are_never_used(checkpoints, photo, tmp_path):
    checkpoint = open_checkpoint(checkpoints['workers'])
    stored = checkpoint['meta']['mine_mm']['config']
    stored['custom_imports'] = dict(imports=['no_such_module'])
    stored['model']['enhancer']['checkpoint'] = stored['load_from'] = str(tmp_path / 'gone.pth')
    torch.save(checkpoint, tmp_path / 'odd.pth')
    assert same(*(Inferencer(path, score_thr=0.02)(photo) for path in (tmp_path / 'odd.pth', checkpoints['workers'])))


def test_a_checkpoint_without_a_description_takes_a_config(checkpoints, stage_two, photo, tmp_path):
    checkpoint = open_checkpoint(checkpoints['workers'])
    del checkpoint['meta']['mine_mm']
    torch.save(checkpoint, tmp_path / 'stock.pth')
    with pytest.raises(UserError, match='--config'):
        Inferencer(tmp_path / 'stock.pth')
    named = Inferencer(tmp_path / 'stock.pth', config=str(stage_two / 'config.py'), score_thr=0.02)
    assert same(named(photo), Inferencer(checkpoints['workers'], score_thr=0.02)(photo))


def test_mmdets_own_interfaces(checkpoints, stage_two, photo):
    (ours,) = Inferencer(checkpoints['workers'], score_thr=0, exact=True)(photo)
    from mmdet.apis import DetInferencer, inference_detector, init_detector

    config, weights = str(stage_two / 'config.py'), str(checkpoints['workers'])
    found = inference_detector(init_detector(config, weights, device='cpu'), photo).pred_instances
    np.testing.assert_allclose(found.bboxes[:3], ours.boxes[:3], atol=0.01)
    answer = DetInferencer(config, weights, device='cpu', show_progress=False)(
        photo, return_vis=True, pred_score_thr=0.05
    )
    np.testing.assert_allclose(answer['predictions'][0]['scores'][:3], ours.scores[:3], atol=1e-4)
    assert answer['visualization'][0].shape == photo.shape


def test_mmsegs_own_interface(checkpoints, segmentor, photo):
    (ours,) = Inferencer(checkpoints['coal'])(photo)
    from mmseg.apis import MMSegInferencer

    answer = MMSegInferencer(str(segmentor.with_name('config.py')), str(checkpoints['coal']), device='cpu')(
        photo, return_vis=True
    )
    assert (answer['predictions'] == ours.mask).mean() > 0.999 and 0 < ours.mask.mean() < 1


def test_mmagics_own_interface(dedust, photo, tmp_path):
    from mmagic.apis.inferencers.inference_functions import init_model
    from mmengine.dataset import Compose, pseudo_collate

    write_image(file := tmp_path / 'a.png', photo)
    model = init_model(str(dedust.with_name('config.py')), str(dedust), device='cpu')
    sample = Compose(load_config(str(dedust.with_name('config.py')), {}).test_pipeline)(
        dict(img_path=file, gt_path=file)
    )
    with torch.no_grad():
        enhanced = model.test_step(pseudo_collate([sample]))[0].output.pred_img.permute(1, 2, 0)
    np.testing.assert_allclose(enhanced, Inferencer(dedust)(photo)[0].enhanced, atol=1)
