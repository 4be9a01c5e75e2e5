import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torchvision.ops import box_iou

from mine_mm.apis import Inferencer, compiling
from mine_mm.apis.compiling import Compiling, SlowPathWarning
from mine_mm.checkpoints.format import open_checkpoint
from mine_mm.runtime.backends import open_onnx
from mine_mm.runtime.devices import has_bfloat16
from mine_mm.runtime.named import model_path

pytestmark = pytest.mark.filterwarnings('error::mine_mm.apis.compiling.SlowPathWarning')


def counting(module):
    calls = []
    module.register_forward_hook(lambda *_: calls.append(1))
    return Compiling(module.eval().requires_grad_(False)), calls


def test_one_input_gets_one_answer_and_leaves_torch_at_once():
    layers, calls = counting(torch.nn.Conv2d(3, 8, 3))
    first, before = layers(inputs := torch.rand(1, 3, 9, 9)), len(calls)
    assert all(layers(inputs).equal(first) for _ in range(5)) and len(calls) == before
    torch.testing.assert_close(first, layers.module(inputs), atol=0.02, rtol=0)


class Padded(torch.nn.Conv2d):
    def forward(self, x):
        return super().forward(x)[..., : int(x.shape[3]) - 1]  # tracing takes this width for a constant


@pytest.mark.parametrize('kind', [torch.nn.Conv2d, Padded])
def test_any_number_of_shapes_costs_two_compiles_and_each_is_checked(kind, monkeypatch):
    compiles = []
    monkeypatch.setattr(compiling, 'open_onnx', lambda graph, exact: compiles.append(exact) or open_onnx(graph, exact))
    layers, _ = counting(kind(3, 2, 1))
    with warnings.catch_warnings(action='ignore', category=SlowPathWarning):
        for width in [*range(2, 9)] * 2:
            torch.testing.assert_close(layers(x := torch.rand(1, 3, 2, width)), layers.module(x), atol=0.02, rtol=0)
    assert compiles == ([False, False] + [True] * (kind is Padded) if has_bfloat16() else [True, True])
    assert sum(runner is layers.module for runner in layers.runners.values()) == (5 if kind is Padded else 0)


class Branching(torch.nn.Conv2d):
    def forward(self, x):
        return super().forward(x) * (2 if x.mean() > 0.1 else 1)


class Unexportable(torch.nn.Conv2d):
    def forward(self, x):
        return super().forward(x).lgamma()


@pytest.mark.parametrize('kind', [Branching, Unexportable])
def test_what_traces_wrongly_or_not_at_all_stays_on_torch_and_says_so(kind, capfd):
    layers, _ = counting(kind(3, 2, 1))
    with pytest.warns(SlowPathWarning, match='other results' if kind is Branching else 'cannot be compiled'):
        for inputs in torch.rand(3, 1, 3, 4, 4):
            assert torch.equal(layers(inputs), layers.module(inputs))
    assert capfd.readouterr() == ('', '')


@pytest.mark.parametrize(('model', 'size'), [(model_path('workers'), 384), ('workers', 1280)])
def test_compiled_boxes_are_a_tests_wherever_a_picture_comes_in_a_run(photo, model, size, monkeypatch):
    monkeypatch.setattr('mine_mm.runtime.preprocessing.Preprocessing.with_least_padding', lambda self: self)
    square = photo[:200, :200]
    first, *_, last = Inferencer(model, image_size=size, score_thr=0.003)([square, photo, *[square] * 4])
    assert first.boxes.tolist() == last.boxes.tolist()
    (exact,) = Inferencer('workers', image_size=size, score_thr=0.003, exact=True)(square)
    overlaps = box_iou(*(torch.from_numpy(boxes) for boxes in (exact.boxes[:3], last.boxes))).amax(1)
    assert len(exact) >= 3 and overlaps.min() > 0.9
    np.testing.assert_allclose(last.scores[:3], exact.scores[:3], atol=0.03)


def test_a_square_picture_gives_a_tests_boxes_at_any_cut(checkpoints, photo, monkeypatch):
    monkeypatch.setattr(compiling, 'MOST_PIXELS', 0)  # a graph may round to bfloat16
    (exact,) = Inferencer(checkpoints['workers'], exact=True, score_thr=0)(photo[:100, :100])
    (fast,) = Inferencer(checkpoints['workers'], score_thr=float(exact.scores[4] + exact.scores[5]) / 2)(
        photo[:100, :100]
    )
    np.testing.assert_allclose(fast.boxes, exact.boxes[:5], atol=0.01)


def test_compiled_masks_are_a_tests(checkpoints, photo):
    (exact,) = Inferencer(checkpoints['coal'], exact=True)(photo)
    (fast,) = Inferencer(checkpoints['coal'])(photo)
    assert 0.05 < exact.mask.mean() < 0.95
    assert (fast.mask == exact.mask).mean() > 0.97


def test_threads_may_share_an_inferencer(photo):
    inferencer = Inferencer(model_path('workers'), score_thr=0.05)
    with ThreadPoolExecutor(3) as pool:
        results = [result for (result,) in pool.map(inferencer, [photo] * 18)]
    np.testing.assert_allclose([result.scores[0] for result in results], results[0].scores[0], atol=0.03)


def test_new_weights_under_an_old_name_are_the_ones_that_run(photo, tmp_path):
    file, pictures = shutil.copy(model_path('workers'), tmp_path / 'model.pth'), [photo]
    assert Inferencer(file, score_thr=0.05)(pictures)[-1]
    checkpoint = open_checkpoint(file)
    for level in range(3):
        checkpoint['state_dict'][f'bbox_head.class_branches.{level}.2.bias'].fill_(-50)
    torch.save(checkpoint, file)
    assert not Inferencer(file, score_thr=0.05)(pictures)[-1]
