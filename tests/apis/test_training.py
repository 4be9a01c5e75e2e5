import errno
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

from mine_mm.apis.training import train as run
from mine_mm.checkpoints.format import FORMAT_VERSION, classes_of, open_checkpoint, stamp_of
from mine_mm.checkpoints.weights import weights_under
from mine_mm.engine.hooks import LastAndBestHook
from mine_mm.engine.runner.work_dirs import claim_work_dir


def weights(path):
    return dict(open_checkpoint(path)['state_dict'])


@pytest.fixture
def train(mine_mm, scenes, tiny, tmp_path, monkeypatch):
    """Train YOLOv8n with the default folder, which `train.folder` names."""
    monkeypatch.chdir(tmp_path)

    def run(*flags):
        return mine_mm('train', 'yolov8_n_cpu', *['--data', scenes] * ('--data' not in flags), *tiny, *flags)

    run.folder = tmp_path / 'work_dirs/yolov8_n_cpu'
    return run


def in_second_epoch(monkeypatch, action):
    original = LastAndBestHook.before_train_epoch
    monkeypatch.setattr(
        LastAndBestHook, 'before_train_epoch', lambda hook, r: action(r) if r.epoch == 1 else original(hook, r)
    )


def test_one_checkpoint_holds_the_pipeline_with_stage_ones_enhancer(stage_one, stage_two):
    checkpoint = open_checkpoint(stage_two / 'best.pth')
    trained = weights_under('generator.', weights(stage_one / 'last.pth'))
    torch.testing.assert_close(weights_under('enhancer.', checkpoint['state_dict']), trained)
    facts = stamp_of(checkpoint)
    assert (facts['format_version'], facts['threshold']) == (FORMAT_VERSION, facts['validation']['threshold'])
    assert classes_of(checkpoint) == ('worker', 'helmet', 'anchor bolt', 'lamp')
    assert {'config.py', 'curves.png', 'best.pth', 'last.pth'} <= {path.name for path in stage_two.iterdir()}


def test_the_validation_loss_is_logged_beside_the_metrics(stage_two):
    history = open_checkpoint(stage_two / 'last.pth')['message_hub']['runtime_info']['validations']
    assert [step for step, _ in history] == [2, 4]
    for _, scores in history:
        assert scores['val_loss'] == pytest.approx(scores['loss_cls'] + scores['loss_bbox'] + scores['loss_dfl'])
    assert 'val_loss' in next(stage_two.glob('*/*.log')).read_text(encoding='utf-8')


def test_best_is_the_best_validation_and_not_the_last(train, monkeypatch):
    from mine_mm.evaluation.detection_metric import DetectionMetric

    scores = iter([0.2, 0.6, 0.4])
    monkeypatch.setattr(
        DetectionMetric, 'compute_metrics', lambda *_: {'mAP50-95': (s := next(scores)), 'threshold': s}
    )
    assert train('--epochs', 3, '--cfg-options', 'train_cfg.val_interval=1') == 0
    best, last = (open_checkpoint(train.folder / name) for name in ('best.pth', 'last.pth'))
    assert [(file['meta']['epoch'], stamp_of(file)['threshold']) for file in (best, last)] == [(2, 0.6), (3, 0.4)]


def test_one_seed_gives_one_result_and_a_second_run_gets_its_own_folder(train):
    assert (train(), train(), train('--seed', 1)) == (0, 0, 0)
    first, second, third = (weights(f'{train.folder}{suffix}/last.pth') for suffix in ('', '_2', '_3'))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    assert not first['backbone.stem.conv.weight'].equal(third['backbone.stem.conv.weight'])


def test_a_named_folder_in_use_is_refused(train, stage_two, tmp_path, capsys):
    before = (stage_two / 'last.pth').read_bytes()
    assert train('--work-dir', stage_two) == 1
    assert '--resume' in capsys.readouterr().err
    assert (stage_two / 'last.pth').read_bytes() == before
    with claim_work_dir(tmp_path / 'busy', may_renumber=False, resuming=False):
        assert train('--work-dir', tmp_path / 'busy') == 1
    assert 'Another training' in capsys.readouterr().err


def test_resuming_ends_where_an_unbroken_run_does(scenes, tmp_path, monkeypatch):
    """Without augmentation nothing is random, so weights, EMA, optimiser and schedule must all agree to the bit."""
    steps = "[{'type':'LoadFittedImage','size':64},{'type':'LoadAnnotations'},{'type':'PackDetInputs'}]"
    config = tmp_path / 'still.py'
    config.write_text(f"_base_ = 'mine_mm::yolov8/yolov8_n_cpu.py'\ntrain_pipeline = {steps}\n")
    overrides = {'data.root': str(scenes), 'image_size': 64, 'train_cfg.max_epochs': 3}
    run(str(config), overrides, work_dir=tmp_path / 'unbroken')
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        in_second_epoch(patch, lambda runner: 1 / 0)
        run(str(config), overrides, work_dir=tmp_path / 'broken')
    run(str(config), overrides, work_dir=tmp_path / 'broken', resume='auto')
    unbroken, resumed = (open_checkpoint(tmp_path / name / 'last.pth') for name in ('unbroken', 'broken'))
    for part in ('state_dict', 'ema_state_dict'):
        torch.testing.assert_close(dict(resumed[part]), dict(unbroken[part]), atol=0, rtol=0)
    torch.testing.assert_close(resumed['optimizer']['state'], unbroken['optimizer']['state'], atol=0, rtol=0)
    assert resumed['param_schedulers'] == unbroken['param_schedulers']


def test_resuming_with_another_schedule_is_refused(train, capsys):
    assert (train(), train('--resume', '--epochs', 5)) == (0, 1)
    assert 'max_epochs = 2, not 5' in capsys.readouterr().err
    assert train('--resume', '--cfg-options', 'degradation.type=LowLightSynthesis') == 1
    assert 'degradation = None' in capsys.readouterr().err


def test_a_kill_while_saving_leaves_a_whole_checkpoint(train, scenes, tiny, repository):
    command = [sys.executable, repository / 'tools/train.py', 'yolov8_n_cpu', '--data', scenes, *tiny, '--epochs', 6]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as process:
        while not all((train.folder / name).exists() for name in ('last.pth', '.last.pth.partial')):
            assert process.poll() is None
            time.sleep(0.0005)
        process.kill()
    assert 1 <= open_checkpoint(train.folder / 'last.pth')['meta']['epoch'] < 6
    assert train('--epochs', 6, '--resume') == 0
    assert open_checkpoint(train.folder / 'last.pth')['meta']['iter'] == 12


def test_a_full_disk_leaves_the_earlier_checkpoint(train, monkeypatch, capsys):
    from mmengine.fileio import LocalBackend

    def half_then_full(backend, content, path):
        Path(path).write_bytes(content[:1000])
        raise OSError(errno.ENOSPC, 'No space left on device')

    with monkeypatch.context() as patch:
        in_second_epoch(patch, lambda runner: patch.setattr(LocalBackend, 'put', half_then_full))
        assert train() == 1
    assert 'No space left on device. The earlier file is whole' in capsys.readouterr().err
    assert open_checkpoint(train.folder / 'last.pth')['meta']['epoch'] == 1
    assert not list(train.folder.glob('*.partial'))
    assert train('--resume') == 0


def test_a_nan_loss_stops_the_run_and_keeps_the_last_good_checkpoint(train, monkeypatch, capsys):
    in_second_epoch(monkeypatch, lambda runner: runner.model.backbone.stem.conv.weight.data.fill_(torch.nan))
    assert train() == 1
    assert 'step 3 because the loss is no longer finite' in capsys.readouterr().err
    assert all(weight.isfinite().all() for weight in weights(train.folder / 'last.pth').values())


def test_fine_tuning_on_other_classes_keeps_what_fits_and_says_what_did_not(train, stage_two, capsys):
    still = ['--cfg-options', 'optim_wrapper.optimizer.lr=0.0']
    assert train('--weights', stage_two / 'best.pth', '--classes', 'lamp', *still) == 0
    assert 'not in the model (' in capsys.readouterr().out
    before, after = weights(stage_two / 'best.pth'), weights(train.folder / 'last.pth')
    torch.testing.assert_close(*(each['bbox_head.class_branches.0.2.weight'][-1] for each in (before, after)))  # lamp
    for key in (
        'backbone.stem.conv.weight',
        'neck.top_down_fine.fuse.conv.weight',
        'bbox_head.box_branches.0.2.weight',
    ):
        torch.testing.assert_close(after[key], before[key])


def test_a_made_split_is_recorded_and_the_folder_is_left_alone(train, mine_mm, scenes, tmp_path, capsys):
    data = tmp_path / 'data'
    for kind in ('images', 'labels'):
        shutil.copytree(scenes / kind / 'train', data / kind)
    shutil.copy(scenes / 'classes.txt', data)
    listing = sorted(data.rglob('*'))
    assert train('--data', data) == 0
    assert 'recorded in' in capsys.readouterr().out
    held_out = (train.folder / 'splits/val.txt').read_text(encoding='utf-8').split()
    assert sorted(data.rglob('*')) == listing

    moved = data.rename(tmp_path / 'moved')
    checkpoint = shutil.copy(train.folder / 'best.pth', tmp_path)
    assert mine_mm('test', 'yolov8_n_cpu', checkpoint, '--data', moved, '--work-dir', 'scored') == 0
    assert sorted(Path('scored/tested/test.txt').read_text(encoding='utf-8').split()) == sorted(held_out)
    assert 'validation images on which training picked' in capsys.readouterr().out


def test_problems_stop_step_one_unless_they_are_skipped(train, scenes, tmp_path, capsys):
    data = shutil.copytree(scenes, tmp_path / 'data')
    (data / 'labels/train/train_0000.txt').write_text('0 120 80 40 60\n')
    (data / 'labels/train/train_0001.txt').write_text('0 0.5 0.5 0.1 0.1\n9 0.5 0.5 0.1 0.1\n')
    assert train('--data', data) == 1
    message = capsys.readouterr().err
    assert all(part in message for part in ('train_0000.txt:1', 'train_0001.txt:2', '--skip-bad'))
    assert train('--data', data, '--skip-bad') == 0
    assert '6 train' in capsys.readouterr().out


def test_tensorboard_and_amp(train):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    assert train('--amp', '--epochs', 1, '--cfg-options', 'vis_backends.0.type=TensorboardVisBackend') == 0
    events = EventAccumulator(str(next(train.folder.glob('*/vis_data')))).Reload()
    assert {'loss', 'val_loss', 'mAP50'} <= set(events.Tags()['scalars'])


def test_stage_two_and_its_test_keep_stage_ones_curve(mine_mm, train, scenes, tiny, monkeypatch):
    from mine_mm.models.enhancers import LIENet

    two_passes = ['--cfg-options', 'model.generator.passes=2', 'val_dataloader=None']
    assert mine_mm('train', 'lienet_cpu', '--data', scenes, *tiny, *two_passes) == 0
    used, forward = set(), LIENet.forward
    monkeypatch.setattr(LIENet, 'forward', lambda self, image: used.add(self.passes) or forward(self, image))
    assert (
        mine_mm('train', 'lienet_yolov8_n_cpu', '--data', scenes, *tiny, '--enhancer', 'work_dirs/lienet_cpu/last.pth')
        == 0
    )
    shutil.rmtree('work_dirs/lienet_cpu')
    assert mine_mm('test', 'lienet_yolov8_n_cpu', 'work_dirs/lienet_yolov8_n_cpu/best.pth', '--data', scenes) == 0
    assert used == {2}
