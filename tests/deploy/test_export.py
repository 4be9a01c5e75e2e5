import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import onnx
import psutil
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.apis import Inferencer
from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.apis.shapes import preprocessing_of
from mine_mm.apis.testing import test as run_test
from mine_mm.compat import config_root
from mine_mm.data.images import write_image
from mine_mm.deploy.checking import check_export, checked_pictures
from mine_mm.errors import UserError

# Each pipeline and each kind of shape, on each back end.
EXPORTS = {
    'workers': ('workers', 'onnxruntime', []),
    'workers, dynamic': ('workers', 'openvino', ['--dynamic']),
    'smoke': ('smoke', 'openvino', ['--shape', '96x64']),
    'smoke, dynamic': ('smoke', 'onnxruntime', ['--dynamic']),
    'coal': ('coal', 'onnxruntime', []),
    'coal, static': ('coal', 'openvino', ['--shape', '72x50']),
    'enhancer': ('enhancer', 'onnxruntime', []),
}


@pytest.fixture(scope='module')
def exported(mine_mm, checkpoints, tmp_path_factory):
    parent = tmp_path_factory.mktemp('exports')

    def export(key):
        name, backend, flags = EXPORTS[key]
        flags = [*flags, *(['--enhancer', checkpoints['enhancer']] if name == 'coal' else [])]
        if not (parent / key).exists():
            assert mine_mm('export', checkpoints[name], '--backend', backend, '--out', parent / key, *flags) == 0
        return parent / key

    return export


@pytest.mark.parametrize('key', EXPORTS)
def test_an_export_passes_its_own_check_on_something(exported, capsys, key):
    about = json.loads((exported(key) / 'model.json').read_text(encoding='utf-8'))
    assert 'agree with the checkpoint' in capsys.readouterr().out
    assert about['format_version'] == 1 and bool(about['fusion']) == key.startswith('smoke')
    assert about['clahe'] == (dict(clip_limit=2, tiles=4) if key.startswith(('coal', 'enhancer')) else None)
    assert about['dynamic'] == (key in ('coal', 'enhancer') or 'dynamic' in key)


@pytest.mark.parametrize('key', ['workers, dynamic', 'smoke, dynamic', 'coal'])
def test_a_dynamic_graph_at_a_size_that_was_not_traced(exported, checkpoints, key):
    name = EXPORTS[key][0]
    enhancer = checkpoints['enhancer'] if name == 'coal' else None
    ours = Inferencer(checkpoints[name], image_size=160, enhancer=enhancer, exact=True)
    theirs = Inferencer(exported(key), image_size=160, exact=True)
    assert 'agree' in check_export(ours.model, theirs.model, checked_pictures(ours.fusion))


def test_a_dynamic_yolov8_is_padded_only_to_its_stride_unless_exact(exported):
    wide, folder = np.zeros((90, 160, 3), np.uint8), exported('smoke, dynamic')
    models = (Inferencer(folder, image_size=160, exact=exact).model for exact in (False, True))
    assert [model.preprocessing(wide)[0].shape[2:] for model in models] == [(96, 160), (160, 160)]


def test_a_static_graph_takes_any_picture_and_no_other_size(exported, photo):
    inferencer = Inferencer(exported('smoke'), fused=True, score_thr=0)
    for height, width in ((1, 1), (300, 20), (20, 300)):
        (result,) = inferencer(cv2.resize(photo, (width, height)))
        assert (result.boxes >= 0).all() and (result.boxes <= [width, height] * 2).all()
    (nothing,) = Inferencer(exported('workers'), score_thr=1)(photo)
    assert (list(nothing), nothing.boxes.shape) == ([], (0, 4)) and (nothing.draw() == photo).all()
    with pytest.raises(UserError, match='--dynamic'):
        Inferencer(exported('workers'), image_size=96)


@pytest.mark.parametrize('name', ['workers', 'coal'])
def test_the_runtimes_preprocessing_is_the_toolboxs(checkpoints, name):
    model = CheckpointModel(checkpoints[name])

    @settings(derandomize=True, deadline=None, max_examples=25)
    @given(st.integers(8, 300), st.integers(8, 300))
    def agree(height, width):
        picture = np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)
        np.testing.assert_allclose(preprocessing_of(model, None)(picture)[0], model.batch(picture)['inputs'], atol=1e-6)

    agree()


@pytest.mark.parametrize(
    ('key', 'config'),
    [
        ('workers', 'lienet_yolov8-hfe_n_cpu'),
        ('smoke, dynamic', 'yolov8-hpc_n_40e_relative-motion'),
        ('coal', 'deeplabv3plus_r18_cpu'),
        ('enhancer', 'pfvnet-fast_dust_cpu'),
    ],
)
def test_a_test_takes_the_folder(exported, checkpoints, scenes, sequences, faces, tmp_path, key, config):
    name = EXPORTS[key][0]
    data = {'data.root': str(dict(workers=scenes, smoke=sequences).get(name, faces))}
    attached = {'model.enhancer.checkpoint': str(checkpoints['enhancer'])} if name == 'coal' else {}
    ours = run_test(config, checkpoints[name], data | attached, work_dir=tmp_path / 'a')
    theirs = run_test(config, exported(key), data, work_dir=tmp_path / 'b')
    for scores in (ours, theirs):
        scores.pop('degraded/input_PSNR', None)  # an export's input is taken ahead of its CLAHE
    assert theirs == pytest.approx(ours, rel=0.01, abs=0.002)
    assert (tmp_path / 'b/before_after.jpg').exists()


def test_a_wrong_graph_fails_the_check_and_leaves_nothing(mine_mm, checkpoints, tmp_path, monkeypatch, capsys):
    from mine_mm.models.wrappers.with_enhancer import EnhancerMixin

    enhance = EnhancerMixin.enhance
    monkeypatch.setattr(EnhancerMixin, 'enhance', lambda self, x: x if torch.jit.is_tracing() else enhance(self, x))
    assert mine_mm('export', checkpoints['workers'], '--out', tmp_path / 'out') == 1
    assert 'The export is wrong' in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_damaged_or_later_folder_is_named(exported, tmp_path):
    folder = shutil.copytree(exported('workers'), tmp_path / 'copy')
    (folder / 'end2end.onnx').write_bytes(b'cut short')
    for text, words in [(None, 'cannot be opened'), ('{"format_version": 2}', 'Upgrade'), ('[', 'is damaged')]:
        if text:
            (folder / 'model.json').write_text(text, encoding='utf-8')
        with pytest.raises(UserError, match=words):
            Inferencer(folder)


JUNK = [None, True, -1, 0, 0.5, 3, 10**30, float('nan'), '', 'x', [], [1], ['a'], [0, 0], [9, 9], [[]], {}, {'a': 1}]


@pytest.mark.parametrize('key', ['workers', 'coal, static'])
def test_any_entry_of_a_description_may_be_junk_or_missing(exported, photo, tmp_path, key):
    from mine_mm.runtime import ExportedModel

    file, network = tmp_path / 'model.json', ExportedModel(exported(key)).network
    text = (exported(key) / 'model.json').read_bytes()
    document, refused = json.loads(text), set()
    places = [(None, name) for name in document]
    places += [(part, name) for part in ('preprocessing', 'clahe') for name in document[part] or ()]
    for (part, name), value in itertools.product(places, [*JUNK, ...]):
        entries = document = json.loads(text)
        entries = entries[part] if part else entries
        entries.pop(name) if value is ... else entries.update({name: value})
        file.write_text(json.dumps(document))
        try:
            result = ExportedModel(tmp_path, network=network)(photo[::4, ::4], score_thr=0)
            json.dumps(result.to_json(), allow_nan=False)
        except UserError as error:
            assert 'model.json' in str(error) or 'Upgrade' in str(error)
            refused.add((part, name))
    assert refused == set(places)


@pytest.mark.parametrize(
    ('key', 'change', 'words'),
    [
        ('coal', dict(classes=['岩', '煤']), 'Rename them in both places'),
        ('coal', dict(classes=['rock', 'coal', 'roof']), 'has 2 classes, and 3 are named'),
        ('coal', dict(task='detection', threshold=0.5), 'not for detection'),
        ('workers', dict(classes='worker'), 'a list of names'),
        ('coal', dict(classes=['coal', 'coal'], contact=[]), 'two classes have one name'),
        ('workers', dict(classes=['worker']), 'and 1 are named'),
        ('workers', dict(treshold=0.5), "no such entry as 'treshold'"),
        ('workers', dict(fusion=dict(method='x')), r'model\.json is damaged.*method'),
    ],
)
def test_a_wrong_description_gives_its_cause(exported, photo, tmp_path, key, change, words):
    file = shutil.copytree(exported(key), tmp_path / 'copy') / 'model.json'
    text = json.dumps(json.loads(file.read_bytes()) | change, ensure_ascii=False)
    file.write_text(text, encoding='utf-16')
    with pytest.raises(UserError, match=words):
        Inferencer(file.parent)(photo)
    file.write_text(text.replace('"task"', '"任务"'), encoding='gbk')
    with pytest.raises(UserError, match='not UTF-8'):
        Inferencer(file.parent)


def test_a_damaged_record_of_the_training_is_named(exported, scenes, tmp_path):
    folder = shutil.copytree(exported('workers'), tmp_path / 'copy')
    for text in ('', '[]', '{}', '{"aliases": {}, "trained_on": "x"}', '{"aliases": {}, "trained_on": [[1, 2]]}'):
        (folder / 'training.json').write_text(text)
        with pytest.raises(UserError, match=r'training\.json is damaged'):
            run_test('yolov8_n_cpu', folder, {'data.root': str(scenes)}, work_dir=tmp_path / 'out')


@pytest.mark.skipif(sys.platform == 'darwin', reason='psutil lists no maps there')
def test_no_file_of_an_export_is_mapped_or_open_when_it_is_moved_or_in_use(mine_mm, checkpoints, tmp_path, monkeypatch):
    def held():
        process = psutil.Process()
        return [each.path for each in (*process.memory_maps(), *process.open_files()) if str(tmp_path) in each.path]

    seen, move = [], shutil.move
    monkeypatch.setattr(shutil, 'move', lambda *paths: seen.append(held()) or move(*paths))
    assert mine_mm('export', checkpoints['coal'], '--backend', 'openvino', '--out', tmp_path / 'out') == 0
    model = Inferencer(tmp_path / 'out')
    assert (seen, held(), model.description.backend) == ([[]], [], 'openvino')


def test_an_edited_description_is_followed_or_refused(exported, photo, tmp_path):
    file = shutil.copytree(exported('workers'), tmp_path / 'copy') / 'model.json'
    about = json.loads(file.read_bytes(), parse_int=float)
    file.write_text(json.dumps(about | dict(threshold=0.05)), encoding='utf-8-sig')
    assert list(Inferencer(file.parent)(photo)[0]) == list(Inferencer(exported('workers'), score_thr=0.05)(photo)[0])
    for threshold in (float('nan'), 30, None, '0,3'):
        file.write_text(json.dumps(about | dict(threshold=threshold)), encoding='utf-8')
        with pytest.raises(UserError, match='the threshold is'):
            Inferencer(file.parent)


def test_a_classical_enhancer_stays_out_of_the_graph_and_in_the_description(mine_mm, checkpoints, photo, tmp_path):
    assert mine_mm('export', checkpoints['coal'], '--enhancer', 'dong', '--out', tmp_path / 'out') == 0
    (ours,), (plain,) = Inferencer(tmp_path / 'out')(photo // 6), Inferencer(checkpoints['coal'])(photo // 6)
    (chained,) = Inferencer(checkpoints['coal'], exact=True)(Inferencer('dong')(photo // 6)[0].enhanced)
    assert (ours.mask == chained.mask).mean() > 0.995 > (ours.mask == plain.mask).mean()


@pytest.mark.parametrize('key', ['workers', 'coal'])
def test_mmdeploys_inference_model_runs_the_folder(exported, photo, key):
    from mmdeploy.apis import inference_model

    folder = exported(key)
    files = [str(folder / name) for name in ('config.py', 'deploy_config.py', 'end2end.onnx')]
    picture = photo if key == 'workers' else cv2.resize(photo, (64, 48))  # it resizes a mask by nearest neighbours
    (theirs,), (ours,) = (
        inference_model(*files[:2], files[2:], picture, 'cpu'),
        Inferencer(folder, score_thr=0)(picture),
    )
    if key == 'workers':
        np.testing.assert_allclose(theirs.pred_instances.scores[:3], ours.scores[:3], atol=1e-4)
    else:
        assert (theirs.pred_sem_seg.data[0].numpy() == ours.mask).mean() > 0.999


def test_mmdeploys_own_torch2onnx_takes_our_configs(checkpoints, stage_two, photo, tmp_path):
    from mmdeploy.apis import inference_model, torch2onnx

    deploy, config = str(config_root() / 'deploy/detection_onnxruntime_static.py'), str(stage_two / 'config.py')
    torch2onnx(photo, str(tmp_path), 'end2end.onnx', deploy, config, str(checkpoints['workers']), 'cpu')
    (theirs,) = inference_model(config, deploy, [str(tmp_path / 'end2end.onnx')], photo, 'cpu')
    (ours,) = Inferencer(checkpoints['workers'], score_thr=0)(photo)
    np.testing.assert_allclose(theirs.pred_instances.scores[:3], ours.scores[:3], atol=1e-4)


SDK_PYTHON = Path(__file__).parents[2] / '.venv-sdk/bin/python'
SDK_SCRIPT = """
import sys
import numpy as np
from mmdeploy_runtime import Detector, Segmentor
found, labels, _ = Detector(sys.argv[1], 'cpu')(np.load('photo.npy'))
np.savez('results', found, labels, Segmentor(sys.argv[2], 'cpu')(np.load('equalised.npy')))
"""


@pytest.mark.skipif(not SDK_PYTHON.exists(), reason="needs MMDeploy's SDK: run `make .venv-sdk/.installed`")
def test_mmdeploys_sdk_matches_the_checkpoints(exported, checkpoints, photo, tmp_path):
    from mine_mm.imaging.clahe import equalise

    np.save(tmp_path / 'photo', photo)
    np.save(tmp_path / 'equalised', equalise(photo, tiles=4))
    subprocess.run([SDK_PYTHON, '-c', SDK_SCRIPT, exported('workers'), exported('coal')], cwd=tmp_path, check=True)
    with np.load(tmp_path / 'results.npz') as results:
        found, labels, logits = results.values()
    (ours,) = Inferencer(checkpoints['workers'], score_thr=0)(photo)
    np.testing.assert_allclose(found[:3], np.c_[ours.boxes, ours.scores][:3], atol=1.01, rtol=0)
    np.testing.assert_allclose(found[:3, 4], ours.scores[:3], atol=1e-3)
    np.testing.assert_array_equal(labels[:3], ours.labels[:3])
    (ours,) = Inferencer(checkpoints['coal'], enhancer=checkpoints['enhancer'])(photo)
    assert (logits.argmax(0) == ours.mask).mean() > 0.995


def test_int8_leaves_the_enhancer_and_the_outputs_in_float_and_reports(mine_mm, checkpoints, scenes, tmp_path, capsys):
    assert mine_mm('export', checkpoints['workers'], '--int8', scenes, '--out', tmp_path / 'out') == 0
    assert 'INT8: mAP50 ' in capsys.readouterr().out
    nodes = onnx.load(tmp_path / 'out/end2end.onnx').graph.node
    restored = {node.output[0] for node in nodes if node.op_type == 'DequantizeLinear'}
    in_int8 = {node.name: node.input[1] in restored for node in nodes if node.op_type == 'Conv'}
    assert not any(
        is_int8 for name, is_int8 in in_int8.items() if 'enhancer' in name or 'stem' in name or name.endswith('.2/Conv')
    )
    assert all(is_int8 for name, is_int8 in in_int8.items() if '/stages.' in name) and sum(in_int8.values()) > 50
    assert Inferencer(tmp_path / 'out').description.precision == 'int8'


@pytest.mark.parametrize('key', ['workers', 'smoke'])
def test_an_export_needs_only_numpy_opencv_and_its_back_end(exported, photo, tmp_path, key):
    write_image(tmp_path / 'a.png', photo)
    code = (
        'import sys; sys.modules.update(dict.fromkeys(["torch", "mmengine", "PIL", "rich", "scipy", "av", "yaml"]));'
        'import cv2; from mine_mm.runtime import ExportedModel;'
        'print(len(ExportedModel(sys.argv[1])(cv2.imread(sys.argv[2]), score_thr=0.05)),'
        ' [name for name, module in sys.modules.items() if module and name.startswith("openvino_telemetry")])'
    )
    said = subprocess.check_output([sys.executable, '-c', code, exported(key), tmp_path / 'a.png'], text=True)
    assert said.strip() == f'{len(Inferencer(exported(key), score_thr=0.05, fused=True)(photo)[0])} []'
    code = 'import sys; from mine_mm.cli.main import main; sys.exit(main() or "torch" in sys.modules)'
    words = ['predict', exported(key), tmp_path / 'a.png', '--fused', '--out', tmp_path / 'out']
    assert subprocess.run([sys.executable, '-c', code, *words]).returncode == 0


def test_every_deploy_config_loads():
    from mmdeploy.utils import get_backend, is_dynamic_shape, load_config

    files = sorted(config_root().glob('deploy/*.py'))
    assert len(files) == 12
    for file in files:
        (config,), (_, backend, kind) = load_config(str(file)), file.stem.split('_')
        assert (get_backend(config).value, is_dynamic_shape(config)) == (backend, kind == 'dynamic')


def test_bfloat16_moves_a_box_by_little_and_an_export_that_does_not_allow_it_stays_exact(mine_mm, photo, tmp_path):
    assert mine_mm('export', 'workers', '--backend', 'openvino', '--out', tmp_path) == 0
    fast, exact = (Inferencer(tmp_path, score_thr=0.01, exact=exact)(photo)[0] for exact in (False, True))
    assert abs(fast.boxes - exact.boxes[0]).max(1).min() < 1.5 and abs(fast.scores[0] - exact.scores[0]) < 0.03
    about = json.loads((tmp_path / 'model.json').read_bytes())
    assert about.pop('allows_bfloat16')
    (tmp_path / 'model.json').write_text(json.dumps(about))
    assert list(Inferencer(tmp_path, score_thr=0.01)(photo)[0]) == list(exact)
