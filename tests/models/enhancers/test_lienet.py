import pytest
import torch

from mine_mm.models.enhancers import LIENet
from mine_mm.models.enhancers.lienet import dual_gamma_curve
from mine_mm.models.losses.zero_reference_loss import ZeroReferenceLoss

VARIANTS = [dict(), dict(map_stride=8), dict(passes=2), dict(gamma=3.0, passes=2), dict(curve='quadratic', passes=8)]


@pytest.mark.parametrize(
    ('config', 'count'), [('lienet_90e', 67_299), ('lienet_cpu', 67_299), ('zero-dce_90e', 79_416)]
)
def test_parameter_counts(build_model, config, count):
    assert sum(weight.numel() for weight in build_model(config).parameters()) == count


@pytest.mark.parametrize('gamma', [4.0, 2.5])
@pytest.mark.parametrize('weight', [0.0, 0.3, 1.0])
def test_curve_is_equation_4_at_every_grey_level(weight, gamma):
    x = torch.arange(256, dtype=torch.float64) / 255
    expected = weight * x ** (1 / gamma) + (1 - weight) * (1 - (1 - x) ** (1 / gamma))
    torch.testing.assert_close(dual_gamma_curve(x, torch.full_like(x, weight), gamma), expected)


def test_skips_join_layers_3_and_4_then_2_and_5_then_1_and_6():
    network, image = LIENet(), torch.rand(1, 3, 9, 11)
    conv1, conv2, conv3, conv4, conv5, conv6, conv7 = *network.encoder, *network.decoder
    x1 = conv1(image).relu()
    x2 = conv2(x1).relu()
    x3 = conv3(x2).relu()
    x5 = conv5(torch.cat([x3, conv4(x3).relu()], 1)).relu()
    x6 = conv6(torch.cat([x2, x5], 1)).relu()
    torch.testing.assert_close(network.estimate_map(image), conv7(torch.cat([x1, x6], 1)).sigmoid())


def test_zero_dce_applies_each_of_its_maps_in_turn():
    network, image = LIENet(curve='quadratic', passes=8), torch.rand(1, 3, 6, 6)
    maps, expected = network.estimate_map(image), image
    for n in range(8):
        expected = expected + maps[:, 3 * n : 3 * n + 3] * expected * (1 - expected)
    torch.testing.assert_close(network(image), expected)


@pytest.mark.parametrize('settings', VARIANTS)
@pytest.mark.parametrize('size', [(1, 1), (5, 37), (33, 16)])
def test_any_size_comes_back_the_same_and_in_range(settings, size):
    out = LIENet(**settings)(torch.rand(2, 3, *size))
    assert out.shape == (2, 3, *size)
    assert 0 <= out.min() <= out.max() <= 1


@pytest.mark.parametrize('settings', VARIANTS)
@pytest.mark.parametrize('level', [0.0, 0.5, 1.0])
def test_black_grey_and_white_give_finite_losses_and_gradients(settings, level):
    network, image = LIENet(**settings), torch.full((2, 3, 32, 32), level, requires_grad=True)
    total = sum(ZeroReferenceLoss()(network, image)[1].values())
    total.backward()
    assert all(value.isfinite().all() for value in (total, image.grad, *(w.grad for w in network.parameters())))
