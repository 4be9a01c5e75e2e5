import json
import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest

from mine_mm.apis import Inferencer
from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.data.video.files import Video, writing_video
from mine_mm.deploy.checking import check_export, checked_pictures
from mine_mm.deploy.exporting import described
from mine_mm.errors import UserError
from mine_mm.runtime.named import SHIPPED, SHIPPED_FOLDER, model_path
from mine_mm.runtime.shipped import open_shipped


@pytest.mark.parametrize('name', SHIPPED)
def test_a_graph_gives_what_its_checkpoint_does(name):
    """If not, run `python tools/shipped/pack.py NAME`."""
    model = CheckpointModel(file := model_path(name), device='cpu')
    about = json.loads(json.dumps(described(model, 'onnxruntime', dynamic=True).to_document()))
    assert json.loads(file.with_suffix('.json').read_bytes())['model'] == about
    pictures = checked_pictures(model.description.fusion)[1:3]
    assert 'agree' in check_export(model, open_shipped(file, exact=True), pictures)


@pytest.mark.parametrize('name', SHIPPED)
def test_a_graph_holds_no_weights_and_suits_tensorrt(name):
    """That takes only standard operators, and needs the rank of what passes between its part and the rest."""
    model = onnx.load(file := model_path(name).with_suffix('.onnx'), load_external_data=False)
    assert file.stat().st_size < 300_000 and max(len(each.raw_data) for each in model.graph.initializer) < 256
    assert {node.domain for node in model.graph.node} == {''}
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    ranked = {value.name for value in graph.value_info if value.type.tensor_type.HasField('shape')}
    assert all({*node.input, *node.output} <= ranked for node in graph.node if node.op_type == 'NonMaxSuppression')


@pytest.mark.parametrize('name', ['workers', 'lowlight', 'dedust'])
def test_a_picture_may_have_any_shape(name, photo):
    inferencer = Inferencer(name)
    for size in ((1, 1), (301, 2), (3, 200)):
        assert inferencer(cv2.resize(photo, size))[0].draw().shape[1::-1] == size


def test_linked_files_open_and_other_weights_under_the_name_are_refused(tmp_path, photo):
    (cache := tmp_path / 'cache').mkdir()
    for file in SHIPPED_FOLDER.glob('lowlight.*'):
        os.link(shutil.copy(file, cache), tmp_path / file.name)  # as uv installs
    found = open_shipped(tmp_path / 'lowlight.pth')(photo // 8)
    np.testing.assert_array_equal(found.enhanced, Inferencer('lowlight')(photo // 8)[0].enhanced)
    shutil.copy(model_path('lowlight-zeroref'), tmp_path / 'lowlight.pth')
    with pytest.raises(UserError, match='not the file that its graph was made from'):
        open_shipped(tmp_path / 'lowlight.pth')


@pytest.mark.parametrize('absent', ['', 'torch mmengine onnx onnxruntime'])
def test_it_predicts_without_torch_and_with_openvino_alone(absent, tmp_path):
    """In a new process, where OpenVINO would hang if two threads made its first calls at once."""
    with writing_video(video := tmp_path / 'a.mp4', 0.1) as add:
        for number in range(4):
            add(checked_pictures(None)[0], number / 10)
    code = (
        f'import sys; sys.modules.update(dict.fromkeys({absent.split()}));'
        'from mine_mm.cli.main import main; sys.exit(main() or bool(sys.modules.get("torch")))'
    )
    words = ['predict', 'workers', video, '--image-size', '256', '--score-thr', '0.05', '--out', tmp_path / 'out']
    said = subprocess.check_output([sys.executable, '-c', code, *words], text=True, timeout=60)
    assert 'workers runs on cpu.' in said
    best = json.loads((tmp_path / 'out/predictions.jsonl').read_bytes().splitlines()[0])['detections'][0]
    wanted = Inferencer('workers', image_size=256, score_thr=0.05)(next(Video(video).frames()).image)[0]
    np.testing.assert_allclose(best['box'], wanted.boxes[0], atol=5)


def test_what_needs_the_checkpoint_says_so_on_the_light_install(monkeypatch):
    monkeypatch.setattr('mine_mm.apis.inferencer.find_spec', lambda _: None)
    with pytest.raises(UserError, match='workers with its enhancer set needs the full install'):
        Inferencer('workers', enhancer='lowlight')
