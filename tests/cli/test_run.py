import json
import re
import subprocess
import sys

import pytest

from mine_mm.compat.log_reader import load_json_logs
from mine_mm.data.images import read_image

SMALL = ['--cfg-options', 'image_size=64']


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv('MPLBACKEND', 'agg')


@pytest.fixture(scope='module')
def stock_run(mine_mm, scenes, tmp_path_factory):
    """mmdet's own train.py and test.py, on a config with an enhancer that nothing has resolved."""
    folder = tmp_path_factory.mktemp('stock')
    options = ['train_cfg.max_epochs=3', 'train_cfg.val_interval=2', 'train_dataloader.batch_size=4']
    flags = ['--data', scenes, *SMALL, *options]
    assert mine_mm('run', 'train', 'lienet-joint_yolov8_n_cpu', '--work-dir', folder, *flags) == 0
    flags += ['model.test_cfg.score_thr=0.0', '--out', folder / 'found.pkl', '--work-dir', folder / 'test']
    assert mine_mm('run', 'test', 'lienet-joint_yolov8_n_cpu', folder / 'last.pth', *flags) == 0
    return folder


def test_stock_test_scores_as_ours_does(mine_mm, stock_run, scenes, tmp_path):
    stock = json.loads(next(stock_run.glob('test/*/*.json')).read_text())
    flags = ['--data', scenes, '--work-dir', tmp_path / 'ours', *SMALL, 'model.test_cfg.score_thr=0.0']
    assert mine_mm('test', 'lienet-joint_yolov8_n_cpu', stock_run / 'last.pth', *flags) == 0
    ours = json.loads((tmp_path / 'ours/metrics.json').read_text())['metrics']
    assert stock['mAP50'] == pytest.approx(ours['mAP50'], abs=1e-6)


@pytest.mark.parametrize('key', ['loss_cls', 'mAP50'])
def test_analyze_logs_plots_what_was_logged(mine_mm, stock_run, key):
    from matplotlib import pyplot

    log = next(stock_run.glob('*/vis_data/scalars.json'))
    lines = [line for line in map(json.loads, log.read_text().splitlines()) if key in line]
    pyplot.close('all')
    assert mine_mm('run', 'analyze_logs', 'plot_curve', log, '--keys', key) == 0
    expected = [[line['step'], line[key]] for line in lines if ('iter' in line) == (key == 'loss_cls')]
    assert len(expected) >= 2 and pyplot.gca().lines[0].get_xydata().tolist() == expected


def test_a_prefixed_metric_goes_by_its_last_word_unless_that_is_taken(tmp_path):
    line = {'coco/bbox_mAP': 0.3, 'mAP50': 0.5, 'degraded/mAP50': 0.1, 'step': 4}
    (tmp_path / 'log.json').write_text(json.dumps(line))
    (log,) = load_json_logs([tmp_path / 'log.json'])
    assert [log[4][key] for key in ('bbox_mAP', 'mAP50', 'degraded/mAP50')] == [[0.3], [0.5], [0.1]]


@pytest.mark.parametrize(('script', 'config'), [('browse_dataset', 'yolov8_n_cpu'), ('mmseg::browse_dataset', None)])
def test_browse_dataset_draws_each_training_image(mine_mm, scenes, faces, tmp_path, script, config):
    flags = ['--data', scenes if config else faces, '--output-dir', 'seen', '--not-show', *SMALL]
    assert mine_mm('run', script, config or 'deeplabv3plus_r18_cpu', *flags) == 0
    widths = [read_image(path).shape[1] for path in tmp_path.glob('seen/*')]
    assert len(widths) == (8 if config else 5) and max(widths) <= 128  # a segmentor's are resized at random


@pytest.mark.slow
def test_confusion_matrix_and_analyze_results_take_the_predictions(mine_mm, stock_run, scenes, tmp_path):
    words = ['yolov8_n_cpu', stock_run / 'found.pkl', 'out', '--data', scenes]
    assert mine_mm('run', 'confusion_matrix', *words) == 0
    assert read_image(tmp_path / 'out/confusion_matrix.png').size
    command = [sys.executable, '-m', 'mine_mm', 'run', 'analyze_results', *words, '--topk', '2']
    subprocess.run(command, check=True, timeout=300)  # it forks, and its script must be a process's main module
    assert [len(list((tmp_path / 'out' / kind).iterdir())) for kind in ('good', 'bad')] == [2, 2]


def test_get_flops_gives_the_published_cost_of_yolov8n(mine_mm, scenes, capsys):
    """Ultralytics gives 8.1 GFLOPs for a few classes, and mmengine counts a multiplication and an addition as one."""
    assert mine_mm('run', 'get_flops', 'yolov8_n_300e', '--data', scenes, '--num-images', 1) == 0
    flops, weights = re.search(r'Flops: (.*)G\nParams: (.*)M', capsys.readouterr().out).groups()
    assert (2 * float(flops), float(weights)) == pytest.approx((8.1, 3.01), rel=0.02)


def test_a_users_script_keeps_its_arguments_and_its_plain_config(mine_mm, tmp_path, capsys):
    (tmp_path / 'plain.py').write_text("model = dict(type='Mine')\nprice = '$one'\n")
    (tmp_path / 'own.py').write_text(
        'import sys, mmengine\nprint(sys.argv[1:], mmengine.Config.fromfile("plain.py").to_dict())\nsys.exit(3)'
    )
    with pytest.raises(SystemExit, match='3'):
        mine_mm('run', 'own.py', '--classes', 'a', '-h', '--train-list')
    expected = "['--classes', 'a', '-h', '--train-list'] {'model': {'type': 'Mine'}, 'price': '$one'}\n"
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize(
    ('words', 'message'), [(['brows'], 'browse_dataset, '), (['browse_dataset', 'yolov8_n_cpu'], '--data')]
)
def test_a_mistake_is_one_line(mine_mm, capsys, words, message):
    assert mine_mm('run', *words) == 1
    assert message in (said := capsys.readouterr().err) and said.count('\n') == 1
