import pytest
import torch
import torch.nn.functional as F

import mine_mm.det  # noqa: F401

# isort: split
from mmdet.registry import MODELS

from mine_mm.models.necks.hfe import HFE
from mine_mm.models.necks.hfe_branches import PLEM, PLP


def test_encoding_equals_equations_12_and_13():
    torch.manual_seed(0)
    plem, x = PLEM([8], num_codewords=5), torch.randn(2, 8, 3, 4)
    torch.nn.init.normal_(plem.log_scales)
    expected = torch.zeros(2, 5, 8)
    for image in range(2):
        for pixel in x[image].flatten(1).T:
            residuals = [pixel - codeword for codeword in plem.codewords]
            terms = [
                (-s * r.square().sum()).double().exp() for s, r in zip(plem.log_scales.exp(), residuals, strict=True)
            ]
            for k in range(5):
                expected[image, k] += terms[k] / sum(terms) * residuals[k]
    torch.testing.assert_close(plem.encode(x), expected, atol=1e-4, rtol=1e-4)
    with torch.autocast('cpu', torch.bfloat16):
        torch.testing.assert_close(plem.encode(x), expected, atol=1e-4, rtol=1e-4)


def test_plem_multiplies_each_channel_by_one_plus_a_gate():
    x = torch.rand(2, 8, 3, 4) + 1
    ratio = PLEM([8])([x])[0] / x
    torch.testing.assert_close(ratio, ratio[:, :, :1, :1].expand_as(ratio))
    assert 1 < ratio.min() < ratio.max() < 2


def test_plp_equals_equations_10_and_11():
    plp, x = PLP([6]).eval(), torch.randn(1, 6, 4, 5)
    normed, y = F.layer_norm(x, x.shape), x.clone()
    for row in range(4):
        for column in range(5):
            y[0, :, row, column] += normed[0, :, max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2].mean(
                (1, 2)
            )
    assert plp.mlp[0].out_channels == 24
    torch.testing.assert_close(plp([x])[0], plp.mlp(F.layer_norm(y, y.shape)) + y)


def test_the_deepest_level_regulates_every_shallower_one():
    neck, levels = HFE([4, 8, 16]).eval(), [torch.randn(1, 4, 13, 9), torch.randn(1, 8, 7, 5), torch.randn(1, 16, 4, 3)]
    before, after = neck(levels), neck([*levels[:2], torch.randn(1, 16, 4, 3)])
    assert [level.shape for level in before] == [level.shape for level in levels]
    assert not any(torch.allclose(a, b) for a, b in zip(before, after, strict=True))


@pytest.mark.parametrize('name', ['PLP', 'PLEM', 'HFE', 'WithHFE'])
def test_they_are_necks_on_faster_rcnns_resnet(name, make_samples):
    from mmengine.hub import get_config
    from mmengine.registry import DefaultScope

    settings = get_config('mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py').model
    settings.backbone.update(depth=18, init_cfg=None)
    settings.neck.in_channels = channels = [64, 128, 256, 512]
    if name == 'WithHFE':
        settings.neck.update(type='WithHFE', host='FPN')
    else:
        settings.neck = [dict(type=name, in_channels=channels), settings.neck]
    settings.train_cfg.rcnn.sampler.num = 8
    with DefaultScope.overwrite_default_scope('mmdet'):
        model = MODELS.build(settings)
    model.init_weights()
    losses = model.loss(torch.randn(2, 3, 64, 64), make_samples([[(4, 4, 50, 60, 1)]] * 2, (64, 64)))
    model.parse_losses(losses)[0].backward()
    added = model.neck.hfe if name == 'WithHFE' else model.neck[0]
    assert all(weight.grad.isfinite().all() and weight.grad.any() for weight in added.parameters())


@pytest.mark.parametrize(
    ('config', 'enhanced', 'branches'),
    [
        ('yolov8_s_300e', False, []),
        ('lienet_yolov8_s_300e', True, []),
        ('lienet_yolov8-plp_s_300e', True, ['plp']),
        ('lienet_yolov8-plem_s_300e', True, ['plem']),
        ('lienet_yolov8-hfe_s_300e', True, ['plp', 'plem']),
    ],
)
def test_the_rows_of_table_5(build_model, config, enhanced, branches):
    model = build_model(config)
    assert hasattr(model, 'enhancer') == enhanced
    assert (list(model.neck.hfe.branches) if hasattr(model.neck, 'hfe') else []) == branches
    own = [w for name, w in model.named_parameters() if not name.startswith(('enhancer.', 'neck.hfe.'))]
    assert sum(weight.numel() for weight in own) == 11_166_560
