import colorsys

import pytest
import torch
from mmengine import Config

from mine_mm import compat


@pytest.fixture
def rewriting():
    import mine_mm.deploy  # noqa: F401, I001
    from mmdeploy.core import RewriterContext

    config = Config.fromfile(compat.config_root() / 'deploy/detection_onnxruntime_static.py')
    return RewriterContext(config, backend='onnxruntime')


def test_a_new_rewrite_holds_inside_the_context_alone(rewriting):
    from mmdeploy.core import FUNCTION_REWRITER

    @FUNCTION_REWRITER.register_rewriter('colorsys.rgb_to_hsv')
    def reverse(*colour):
        return FUNCTION_REWRITER.get_context().origin_func(*colour)[::-1]

    try:
        with rewriting:
            assert colorsys.rgb_to_hsv(1, 0, 0) == (1, 1, 0)
    finally:
        FUNCTION_REWRITER._registry.remove_record(reverse)
    assert colorsys.rgb_to_hsv(1, 0, 0) == (0, 1, 1)


def test_mmdeploys_own_rewrite_lets_topk_ask_for_too_many(rewriting):
    values = torch.tensor([1.0, 3.0, 2.0])
    with rewriting:
        assert torch.topk(values, 5)[0].tolist() == [3, 2, 1]
    with pytest.raises(RuntimeError, match='out of range'):
        torch.topk(values, 5)


def test_our_rewrite_makes_the_head_give_tensors(rewriting, build_model):
    model = build_model('yolov8_n_cpu').eval()
    with torch.no_grad(), rewriting:
        boxes, labels = model.bbox_head.predict_by_feat(*model.bbox_head(model.extract_feat(torch.rand(1, 3, 64, 64))))
    assert boxes.shape == (*labels.shape, 5) and len(labels) == 1
