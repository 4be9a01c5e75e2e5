import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.registry import PARAM_SCHEDULERS

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.checkpoints.format import classes_of, open_checkpoint, stamp_of
from mine_mm.checkpoints.weights import weights_under
from mine_mm.config.loading import load_config
from mine_mm.data.images import read_image, write_image
from mine_mm.evaluation.segmentation_metric import SegmentationMetric
from mine_mm.imaging.clahe import equalise
from mine_mm.models.enhancers import PFVnetFast

SMALL = ['--cfg-options', 'model.pretrained=None', 'crop_size=48']


def run_test(mine_mm, checkpoint, data, out, *flags):
    assert mine_mm('test', 'deeplabv3plus_r18_cpu', checkpoint, '--data', data, '--work-dir', out, *flags) == 0
    return json.loads((out / 'metrics.json').read_text(encoding='utf-8'))


def test_a_test_knows_the_names_that_training_gave(mine_mm, segmentor, faces, tmp_path):
    assert classes_of(open_checkpoint(segmentor)) == ('rock', 'coal')
    assert 'val_loss' in stamp_of(open_checkpoint(segmentor))['validation']
    report = run_test(mine_mm, segmentor, faces, tmp_path / 'a')
    share = np.mean([read_image(file).mean() for file in (faces / 'masks/test').iterdir()])
    assert report['classes']['coal']['true share'] == pytest.approx(100 * share)
    lines = [json.loads(line) for line in (tmp_path / 'a/contacts.jsonl').read_text(encoding='utf-8').splitlines()]
    assert [(sum(line['shares'].values()), type(line['boundaries'])) for line in lines] == [
        (pytest.approx(1), list)
    ] * 3
    assert (tmp_path / 'a/before_after.jpg').exists()

    swapped = shutil.copytree(faces, tmp_path / 'swapped')  # other indices, under names of their own
    (swapped / 'classes.txt').write_text('coal\nrock\n', encoding='utf-8')
    for file in swapped.glob('masks/*/*'):
        write_image(file, 1 - read_image(file))
    assert run_test(mine_mm, segmentor, swapped, tmp_path / 'b') == report
    assert 'mIoU' in run_test(mine_mm, segmentor, faces, tmp_path / 'c', '--tta')['metrics']


def test_an_enhancer_is_attached_at_test_time_with_its_clahe(mine_mm, segmentor, dedust, faces, tmp_path, monkeypatch):
    seen, forward = [], PFVnetFast.forward
    monkeypatch.setattr(PFVnetFast, 'forward', lambda self, x: seen.append((self.state_dict(), x)) or forward(self, x))
    before = segmentor.read_bytes()
    run_test(mine_mm, segmentor, faces, tmp_path, '--enhancer', dedust, '--image-size', 192)
    torch.testing.assert_close(dict(seen[0][0]), weights_under('generator.', open_checkpoint(dedust)['state_dict']))
    expected = equalise(read_image(faces / 'images/test/test_0000.png'), tiles=4)[..., ::-1]
    np.testing.assert_allclose(255 * seen[0][1][0].permute(1, 2, 0), expected, atol=0.01)
    assert segmentor.read_bytes() == before


@pytest.mark.parametrize('name', ['pfvnet-fast', 'pfvnet-fast-joint'])
def test_two_stages_record_the_clahe_and_train_the_enhancer_only_if_joint(mine_mm, dedust, faces, tiny, tmp_path, name):
    config, run = f'{name}_deeplabv3plus_r18_cpu', tmp_path / 'run'
    assert mine_mm('train', config, '--data', faces, '--enhancer', dedust, '--work-dir', run, *tiny, *SMALL) == 0
    resolved = Config.fromfile(run / 'config.py')
    pipelines = [resolved.test_pipeline, resolved.train_dataloader.dataset.pipeline]
    assert [steps[1] for steps in pipelines] == [dict(type='LuminanceCLAHE', clip_limit=2.0, tiles=4)] * 2
    start, end = (open_checkpoint(path)['state_dict'] for path in (dedust, run / 'last.pth'))
    change = max(
        (end[f'enhancer.{key}'] - value).abs().max() for key, value in weights_under('generator.', start).items()
    )
    assert (change > 1e-8) == ('joint' in name)
    assert mine_mm('test', config, run / 'last.pth', '--data', faces, '--work-dir', tmp_path / 'a') == 0
    assert mine_mm('test', run / 'config.py', run / 'last.pth', '--work-dir', tmp_path / 'b') == 0
    assert (tmp_path / 'a/metrics.json').read_bytes() == (tmp_path / 'b/metrics.json').read_bytes()


def test_mistakes_are_explained(mine_mm, faces, tmp_path, capsys):
    for words, cause in [
        (['deeplabv3plus_r18_cpu', '--batch-size', 1], 'batch of one'),
        (['deeplabv3plus_r18_cpu', '--cfg-options', 'contact=[coal,rock]'], 'Name two of the classes'),
        (['pfvnet-fast_deeplabv3plus_r18_cpu'], 'pfvnet-fast_dust_cpu'),
        (['pfvnet-fast_cpu'], 'has no pairs'),
    ]:
        assert mine_mm('train', words[0], '--data', faces, '--work-dir', tmp_path, *words[1:]) == 1
        assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_a_segmentation_run_with_an_enhancer_does_not_import_mmagics_models(segmentor, dedust, faces, tmp_path):
    words = ['test', 'deeplabv3plus_r18_cpu', segmentor, '--data', faces, '--enhancer', dedust, '--work-dir', tmp_path]
    code = 'import sys; from mine_mm.cli.main import main; sys.exit(main() or "mmagic.models" in sys.modules)'
    assert subprocess.run([sys.executable, '-c', code, *map(str, words)]).returncode == 0


def test_the_metric_equals_mmsegs_and_counts_misses_apart():
    from mmseg.evaluation import IoUMetric

    true, found = torch.ones(2, 3, 1, 30, 10, dtype=torch.long)
    true[:2, :, 10:], true[:, :, 28:], true[0, :, :2] = 2, 0, 255
    found[0, :, 14:], found[2, :, 20:], found[:, :, 27:], found[0, :, :1] = 2, 2, 0, 2
    samples = [
        dict(
            img_path='a',
            gt_sem_seg=dict(data=t),
            pred_sem_seg=dict(data=f),
            seg_logits=dict(data=torch.zeros(3, 30, 10)),
        )
        for t, f in zip(true, found, strict=True)
    ]
    scores = []
    for metric in (SegmentationMetric(), IoUMetric()):
        metric.dataset_meta = dict(classes=('background', 'coal', 'rock'), contact=('coal', 'rock'))
        metric.process({}, samples)
        scores.append(metric.evaluate(3))
    ours, theirs = scores
    assert [ours[key] for key in ('mIoU', 'accuracy', 'mPA')] == pytest.approx(
        [theirs[key] for key in ('mIoU', 'aAcc', 'mAcc')], abs=0.01
    )
    assert [ours[key] for key in ('contact_distance', 'contacts_missed', 'contacts_false')] == [4, 1, 1]
    assert ours['val_loss'] == pytest.approx(np.log(3))


def test_the_papers_schedules(build_model):
    config = load_config('pfvnet_haze_100k', {})
    optimiser = torch.optim.SGD([torch.zeros(1, requires_grad=True)], config.optim_wrapper.optimizer.lr)
    schedulers = [PARAM_SCHEDULERS.build(dict(each, optimizer=optimiser)) for each in config.param_scheduler]
    rates = []
    optimiser.step()
    for _ in range(config.train_cfg.max_iters):
        rates.append(optimiser.param_groups[0]['lr'])
        for scheduler in schedulers:
            scheduler.step()
    assert [rates[i] for i in (0, 19_499, 19_500, 99_999)] == pytest.approx([4e-4, 1e-5, 2e-4, 1e-6], rel=0.01)
    model = build_model('deeplabv3plus_r50_200e')
    assert (type(model.decode_head).__name__, model.backbone.depth) == ('DepthwiseSeparableASPPHead', 50)


def test_the_paper_size_config_pre_trains_and_fine_tunes(mine_mm, faces, tmp_path):
    shrunk = ['model.generator.channels=8', 'model.generator.pmc_depths=[1,1,1]', 'train_cfg.max_iters=2']
    shrunk += ['train_dataloader.num_workers=0', 'train_dataloader.persistent_workers=False', 'val_dataloader=None']
    flags = ['--data', faces, '--image-size', 32, '--cfg-options', *shrunk, 'degradation.type=DustMistSynthesis']
    assert mine_mm('train', 'pfvnet_haze_100k', '--work-dir', tmp_path / 'a', *flags) == 0
    start = tmp_path / 'a/last.pth'
    assert mine_mm('train', 'pfvnet_finetune_100k', '--work-dir', tmp_path / 'b', '--weights', start, *flags) == 0
    before, after = open_checkpoint(start), open_checkpoint(tmp_path / 'b/last.pth')
    assert stamp_of(after)['config']['clahe'] and 'clahe' not in stamp_of(before)['config']
    torch.testing.assert_close(dict(after['state_dict']), dict(before['state_dict']), atol=0.002, rtol=0)


def test_the_papers_pipeline_learns_from_clean_images_and_enhances_afterwards(
    mine_mm, dedust, faces, tiny, tmp_path, monkeypatch
):
    seen, forward = [], PFVnetFast.forward
    monkeypatch.setattr(PFVnetFast, 'forward', lambda self, x: seen.append(len(x)) or forward(self, x))
    flags = ['--data', faces, '--classes', 'rock', 'coal', '--work-dir', tmp_path / 'run', '--enhancer', dedust, *tiny]
    options = ['--cfg-options', 'model.pretrained=None', 'crop_size=48', 'equalise.tiles=4']
    assert mine_mm('train', 'clahe_pfvnet-fast_deeplabv3plus_r18_50e', *flags, *options) == 0
    assert seen == [1, 1]  # the val images
    stored = stamp_of(open_checkpoint(whole := tmp_path / 'run/last.pth'))['config']
    steps = [
        [step['type'] for step in stored[f'{loop}_dataloader']['dataset']['pipeline']] for loop in ('train', 'test')
    ]
    assert ['LuminanceCLAHE' in each for each in steps] == [False, True]
    assert CheckpointModel(whole).description.clahe == dict(clip_limit=2.0, tiles=4)
