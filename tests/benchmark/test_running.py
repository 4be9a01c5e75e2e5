import csv
import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from mmengine.config import Config

from mine_mm.apis.testing import test as run_test
from mine_mm.benchmark.running import Benchmark
from mine_mm.benchmark.suite import Row, load_suite, packaged_suites
from mine_mm.benchmark.worker import Worker
from mine_mm.config.loading import load_config
from mine_mm.data.images import read_image, write_image
from mine_mm.errors import UserError
from mine_mm.imaging.classical import CLASSICAL


def table_of(folder):
    with (folder / 'table.csv').open(encoding='utf-8-sig', newline='') as stream:
        return {row.pop('method'): row for row in csv.DictReader(stream)}


def suite_file(folder, text):
    (file := folder / 'mine.py').write_text(text, encoding='utf-8')
    return file


@pytest.mark.parametrize('name', packaged_suites())
def test_every_row_of_a_shipped_suite_loads(name):
    suite = load_suite(name, dict(mine=Row(model='lime')))
    for row in suite.parts.values():
        assert not row.config or load_config(row.config, row.options).model
        assert {row.enhancer, row.weights} <= {None, *CLASSICAL, *suite.parts}
    assert list(suite.rows)[-1] == 'mine'


def test_a_suite_trains_reuses_notices_changes_and_goes_past_a_failure(
    in_process, mine_mm, scenes, tiny, tmp_path, capsys
):
    data = shutil.copytree(scenes, tmp_path / 'data')
    shutil.copytree(data / 'labels/test', truth := tmp_path / 'truth')
    for file in truth.iterdir():
        file.write_text(file.read_text().replace('\n', ' 0.9\n'))
    rows = "{'Broken': dict(config='nothing'), 'Ours': dict(config='lienet_yolov8_n_cpu', enhancer='LIENet')}"
    suite = suite_file(tmp_path, f"parts = dict(LIENet=dict(config='lienet_cpu'))\nrows = {rows}")

    def trainings(*flags):
        words = ['benchmark', suite, '--data', data, '--out', tmp_path / 'out', *tiny, '--add', f'Truth={truth}']
        assert mine_mm(*words, '--epochs', 1, *flags) == 1
        return capsys.readouterr().out.count(', with seed')

    assert trainings() == 2
    table = table_of(tmp_path / 'out/mine')
    assert list(table) == ['Broken (failed)', 'Ours', 'Truth']
    assert float(table['Truth']['mAP50-95']) == 1 and table['Truth']['latency (ms)'] == ''
    assert float(table['Ours']['parameters (M)']) == pytest.approx(3.01 + 0.0673, abs=0.006)
    assert float(table['Ours']['GFLOPs']) == pytest.approx((8.1 + 55 / 64) / 100, rel=0.03)  # both are for 640
    assert trainings() == 0 and table_of(tmp_path / 'out/mine') == table
    assert trainings('--seeds', 2) == 2 and 'mAP50 deviation' in table_of(tmp_path / 'out/mine')['Ours']
    suite.write_text(suite.read_text().replace("enhancer='LIENet'", "enhancer='LIENet', options={'mosaic.scale': 0.1}"))
    assert trainings() == 1
    label = next((data / 'labels/train').iterdir())
    label.write_text(label.read_text() + '0 0.5 0.5 0.2 0.2\n')
    assert trainings() == 2


@pytest.mark.parametrize('name', ['workers', 'smoke', 'coal', 'enhancer'])
def test_a_row_scores_as_its_test_does(in_process, mine_mm, checkpoints, scenes, sequences, faces, tmp_path, name):
    config, data, metric, step = dict(
        workers=('lienet_yolov8-hfe_n_cpu', scenes, 'mAP50', dict(type='LowLightSynthesis')),
        smoke=('yolov8-hpc_n_40e_relative-motion', sequences, 'mAP50', None),
        coal=('deeplabv3plus_r18_cpu', faces, 'mIoU', dict(type='DustMistSynthesis')),
        enhancer=('pfvnet-fast_dust_cpu', faces, 'PSNR', dict(type='DustMistSynthesis')),
    )[name]

    task = 'enhancement' if name == 'enhancer' else None
    suite = suite_file(tmp_path, f"task = {task!r}\nmetrics = [{metric!r}]\nconditions = {{'': {step}}}")
    flags = ['--classes', 'rock', 'coal'] if name == 'coal' else []
    assert (
        mine_mm('benchmark', suite, '--data', data, '--out', tmp_path, '--add', f'a={checkpoints[name]}', *flags) == 0
    )
    wanted = run_test(
        config, checkpoints[name], {'data.root': str(data), 'degradation': step}, work_dir=tmp_path / 'test'
    )
    assert float(table_of(tmp_path / 'mine')['a'][metric]) == pytest.approx(
        wanted['degraded/' * bool(step) + metric], rel=1e-3, abs=6e-4
    )
    assert ('Synthetic, on images degraded by' in (tmp_path / 'mine/table.md').read_text('utf-8')) == bool(step)


def test_a_folder_of_enhanced_images_equals_the_enhancer_that_wrote_it(
    in_process, mine_mm, checkpoints, scenes, tmp_path
):
    words = [
        'benchmark',
        'low-light-fixed-detector',
        '--data',
        scenes,
        '--out',
        tmp_path,
        '--add',
        f'Detector={checkpoints["workers"]}',
    ]
    assert mine_mm(*words, '--rows', 'No enhancer', '--save-inputs') == 0
    assert (
        mine_mm('predict', 'dong', tmp_path / 'low-light-fixed-detector/inputs/darkened', '--out', tmp_path / 'theirs')
        == 0
    )
    words += [f'Theirs={tmp_path / "theirs"}', '--rows', 'No enhancer', 'Dong', 'Theirs']
    assert mine_mm(*words) == 0
    plain, ours, theirs = (
        [row[f'darkened {key}'] for key in ('mAP50', 'PSNR', 'SSIM')]
        for row in table_of(tmp_path / 'low-light-fixed-detector').values()
    )
    assert ours == theirs != plain
    assert table_of(tmp_path / 'low-light-fixed-detector')['Dong']['original mAP50']
    write_image(file := tmp_path / 'theirs/test_0001.png', read_image(file)[::2, ::2])
    assert mine_mm(*words) == 1 and 'Save it at that size' in (
        tmp_path / 'low-light-fixed-detector/table.md'
    ).read_text('utf-8')


def test_robustness_has_thirty_conditions_and_a_plot(in_process, mine_mm, checkpoints, scenes, tmp_path):
    assert mine_mm('benchmark', 'robustness', '--data', scenes, '--out', tmp_path, '--add', checkpoints['workers']) == 0
    lines = (tmp_path / 'robustness/table.csv').read_text('utf-8-sig').splitlines()
    assert lines[0] == 'method,mAP50,clean,level 1,level 2,level 3,level 4,level 5' and len(lines) == 7
    assert read_image(tmp_path / 'robustness/robustness.png').std() > 10


@pytest.mark.slow
def test_a_killed_benchmark_leaves_no_process_and_resumes(in_process, mine_mm, scenes, tiny, tmp_path, capsys):
    suite = suite_file(tmp_path, "rows = dict(a=dict(config='yolov8_n_cpu'))")
    words = ['benchmark', suite, '--data', scenes, '--out', tmp_path, *tiny, '--epochs', 8]
    with subprocess.Popen([sys.executable, '-m', 'mine_mm', *map(str, words)]) as process:
        while not list(tmp_path.glob('runs/*/last.pth')):
            assert process.poll() is None
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    alive = psutil.wait_procs(children, timeout=3)[1]
    assert children and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert mine_mm(*words) == 0 and 'Resuming in' in capsys.readouterr().out


def test_a_worker_that_dies_fails_one_job():
    worker = Worker()
    with pytest.raises(UserError, match='process died'):
        worker.run(os._exit, 9)
    with pytest.raises(UserError, match='ZeroDivisionError'):
        worker.run(divmod, 1, 0)
    assert worker.run(divmod, 7, 2) == (3, 1)
    worker.close()


@pytest.mark.parametrize(
    ('text', 'words'),
    [
        ("rows = dict(a=dict(confg='x'))", 'config, model, outputs'),
        ("rows = [dict(config='x')]", 'not a dict'),
        ("rows = dict(a=dict(outputs='x', model='y'))", 'mixes its kinds'),
        ("rows = dict(a=dict(model='b'), b=dict(model='a'))", 'need each other'),
        ("rows = dict(a=dict(model='lime'))", 'its place is for detection'),
        ("rows = dict(a=dict(model='lime'))\nmetrics = ['mIoU']", 'has no metric mIoU'),
        ('rows = {}', '--add'),
    ],
)
def test_a_mistake_in_a_suite_is_named(in_process, mine_mm, scenes, tmp_path, capsys, text, words):
    assert mine_mm('benchmark', suite_file(tmp_path, text), '--data', scenes, '--out', tmp_path / 'out') == 1
    assert words in ''.join(capsys.readouterr())


def test_minutes_go_to_the_rows_and_not_to_their_parts(mine_mm, scenes, tmp_path, monkeypatch):
    asked = {}

    def run(self, job, config, overrides, *, work_dir, resume):
        asked[config] = overrides.get('train_cfg.minutes')
        work_dir.mkdir(parents=True)
        (work_dir / 'last.pth').touch()
        if config != 'lienet_cpu':
            raise UserError('Enough.')

    monkeypatch.setattr(Worker, 'run', run)
    mine_mm('benchmark', 'low-light-equal-time', '--data', scenes, '--out', tmp_path, '--rows', 'FCOS', '--minutes', 3)
    assert asked == {'lienet_cpu': None, 'fcos_r18_cpu': 3}
    assert 'had 3 minutes' in (tmp_path / 'low-light-equal-time/table.md').read_text('utf-8')


def test_table_2_trains_the_detector_behind_each_enhancer_on_darkened_images(
    in_process, mine_mm, scenes, tiny, tmp_path, monkeypatch
):
    monkeypatch.setattr(Benchmark, '_cost', lambda *_: {})
    words = ['--data', scenes, '--out', tmp_path, '--rows', 'Dong']
    assert mine_mm('benchmark', 'low-light-table2_cpu', *words, *tiny, '--epochs', 1) == 0
    (run,) = tmp_path.glob('runs/*')
    trained = Config.fromfile(run / 'config.py')
    assert trained.train_dataloader.dataset.degradation.type == 'LowLightSynthesis'
    assert (trained.classical, trained.model.neck.type) == ('dong', 'WithHFE')
    assert mine_mm('benchmark', 'low-light-fixed-detector', *words, '--add', f'Detector={run / "last.pth"}') == 0
    alone = table_of(tmp_path / 'low-light-fixed-detector')['Dong']['darkened PSNR']
    assert table_of(tmp_path / 'low-light-table2_cpu')['Dong']['PSNR'] == alone


def test_pfvnet_learns_from_haze_first_or_that_row_is_left_out(mine_mm, faces, scenes, tmp_path, monkeypatch):
    asked, suite = [], 'coal-rock'

    def run(self, job, config, overrides, *, work_dir, resume):
        asked.append((str(overrides['data.root']), overrides.get('load_from'), str(work_dir / 'last.pth')))
        work_dir.mkdir(parents=True)
        (work_dir / 'last.pth').write_text(config)

    monkeypatch.setattr(Worker, 'run', run)
    monkeypatch.setattr(Benchmark, '_score', lambda self, outcome, trainer: trainer.method_of(outcome.name, 0))
    monkeypatch.setattr(Benchmark, '_cost', lambda *_: {})
    monkeypatch.setattr('mine_mm.benchmark.digests.digest_download', str)  # or it would fetch ResNet's weights
    words = ['benchmark', suite, '--data', faces, '--classes', 'rock', 'coal', '--out', tmp_path, '--rows']
    words += ['DeepLabV3+', 'Behind CLAHE and PFVnet from haze']
    assert mine_mm(*words) == 0 and list(table_of(tmp_path / suite)) == ['DeepLabV3+']
    assert '--pretrain-data' in (tmp_path / suite / 'table.md').read_text('utf-8')
    assert mine_mm(*words, '--pretrain-data', scenes) == 0 and len(table_of(tmp_path / suite)) == 2
    _, first, second = asked
    assert first[:2] == (str(scenes), None) and second[:2] == (str(faces), first[2])
