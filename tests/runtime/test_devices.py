"""A device that was asked for is the one that runs, or the command stops."""

import numpy as np
import onnxruntime
import pytest
import torch

from mine_mm.apis import Inferencer
from mine_mm.data.video.files import writing_video
from mine_mm.deploy.checking import check_export, checked_pictures
from mine_mm.errors import UserError
from mine_mm.runtime.backends import open_file
from mine_mm.runtime.devices import PROVIDERS, Device, has_provider
from mine_mm.runtime.named import SHIPPED, model_path
from mine_mm.runtime.shipped import open_shipped


@pytest.mark.parametrize(
    ('model', 'device', 'words'),
    [
        ('workers', 'cuda:99', 'cuda:99'),
        ('workers', 'tensorrt:x', 'does not run on tensorrt:x'),
        ('workers', 'openvino:TPU', 'finds no device TPU.*openvino:CPU'),
        ('workers', 'gpu', 'torch finds no device gpu. Name cpu'),
        (model_path('workers'), 'npu:99', 'torch finds no device npu:99'),
        (model_path('workers'), 'tensorrt', 'Export it'),
        ('lime', 'cuda', 'takes no device'),
    ],
)
def test_a_device_that_is_not_there_is_refused(model, device, words):
    with pytest.raises(UserError, match=words):
        Inferencer(model, device=device)


def test_openvinos_graph_is_not_run_on_the_processor_in_cudas_place(tmp_path):
    with pytest.raises(UserError, match='Export for onnxruntime'):
        open_file(tmp_path / 'end2end.xml', 'openvino', Device('cuda', '0'), exact=True)


def test_openvino_runs_an_onnx_graph_with_attention(photo):
    theirs, ours = Inferencer('dedust', device='openvino'), Inferencer('dedust')
    assert (theirs.device, ours.device) == ('openvino:CPU', 'cpu')
    assert 'agree' in check_export(ours.model, theirs.model, [photo // 2 + 90])


@pytest.mark.parametrize('kind', PROVIDERS)
def test_a_provider_is_asked_for_and_one_that_does_not_start_is_refused(kind, monkeypatch):
    asked, started = [], [*PROVIDERS.values()]

    class Session:
        def __init__(self, graph, options, providers, enable_fallback):
            asked.append((providers[0][0], providers[0][1]['device_id'], enable_fallback))

        def get_providers(self):
            return [*started, 'CPUExecutionProvider']

    monkeypatch.setattr(onnxruntime, 'get_available_providers', PROVIDERS.values)
    monkeypatch.setattr(onnxruntime, 'InferenceSession', Session)
    assert Inferencer('workers', device=f'{kind.upper()}:1').device == f'{kind}:1'
    assert asked == [(PROVIDERS[kind], '1', False)]
    started.remove(PROVIDERS[kind])
    with pytest.raises(UserError, match=f'could not start its {PROVIDERS[kind]} on {kind}:0'):
        Inferencer('workers', device=kind)


def test_watch_takes_a_device_and_names_it(mine_mm, photo, tmp_path, capsys):
    with writing_video(video := tmp_path / 'a.mp4', 0.2) as add:
        add(photo, 0)
    assert mine_mm('watch', 'workers', video, '--device', 'openvino:TPU', '--out', tmp_path / 'out') == 1
    assert 'no device TPU' in capsys.readouterr().err
    assert mine_mm('watch', 'workers', video, '--device', 'cpu', '--out', tmp_path / 'out') == 0
    assert 'workers runs on cpu.' in capsys.readouterr().out


@pytest.mark.gpu
@pytest.mark.parametrize('kind', PROVIDERS)
@pytest.mark.parametrize('name', SHIPPED)
def test_a_graph_gives_the_processors_results_on_a_gpu(name, kind):
    if not (torch.cuda.is_available() and has_provider(kind)):
        pytest.skip('needs an NVIDIA GPU and onnxruntime-gpu')
    cpu, gpu = (open_shipped(model_path(name), device=device, exact=True) for device in ('cpu', kind))
    pictures = checked_pictures(cpu.description.fusion)
    first = gpu(pictures[0], score_thr=0.01)
    assert gpu.device == f'{kind}:0' and 'agree' in check_export(cpu, gpu, pictures)
    np.testing.assert_array_equal(gpu(pictures[0], score_thr=0.01).draw(), first.draw())
