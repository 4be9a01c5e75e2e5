import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy import ndimage
from skimage.metrics import structural_similarity

from mine_mm.models.enhancers import PFVnet, PFVnetFast
from mine_mm.models.enhancers.pfvnet import blocks
from mine_mm.models.enhancers.tiling import in_tiles
from mine_mm.models.losses.ssim_loss import SCALE_WEIGHTS, MSSSIML1Loss, ms_ssim

NETWORKS = {
    'PFVnet': lambda: PFVnet(
        channels=8, groups=2, pmc_depths=(1, 1, 1), pmac_depths=(1, 1), forward_depths=(1,) * 5, tile=48
    ),
    'fast': lambda: PFVnetFast(thumbnail=32),
}


def test_the_defaults_are_table_2():
    with torch.device('meta'):
        body = PFVnet().body
    kinds = [[type(block).__name__ for block in level] for level in body.encoder]
    assert kinds == [['PMC'] * 2, *[['MixedDown', *['PMC'] * 6]] * 2, *[['MixedDown', 'PMAC', 'PMAC']] * 2]
    assert [m.num_heads for m in body.modules() if isinstance(m, blocks.SelfAttention)] == [8, 8, 16, 16]
    assert {m.num_groups for m in body.modules() if isinstance(m, torch.nn.GroupNorm)} == {8}
    forwards = [m.layers[0] for m in body.modules() if isinstance(m, blocks.ForwardBlock)]
    assert [(c.in_channels, c.out_channels) for c in forwards] == [(32 << i // 2, 192 << i // 2) for i in range(10)]
    assert [type(level[0]).__name__ for level in body.decoder[:4]] == ['ContextBlock'] * 4
    pmc = body.encoder[0][0]
    assert [(b[0].kernel_size[0], b[0].groups, b[1][0].out_channels) for b in (pmc.first, pmc.second)] == [
        (5, 32, 128),
        (7, 32, 128),
    ]


@torch.no_grad()
def test_the_forward_block_is_in_the_papers_order():
    block = PFVnet(channels=8, groups=2, pmc_depths=(0, 0, 0), pmac_depths=(0, 0)).body.decoder[0][-1]
    first, second, third = (layer for layer in block.layers if isinstance(layer, torch.nn.Conv2d))
    assert [tuple(each.weight.shape) for each in (first, second, third)] == [(48, 8, 1, 1), (8, 48, 1, 1), (8, 1, 3, 3)]
    x = torch.randn(2, 8, 5, 7)
    torch.testing.assert_close(block(x), x + block.layers[-1](F.group_norm(F.gelu(third(second(first(x)))), 2)))


@pytest.mark.parametrize('size', [(1, 1), (17, 33), (101, 47)])
@pytest.mark.parametrize('name', NETWORKS)
@torch.no_grad()
def test_any_size_comes_back_and_a_new_network_changes_little(name, size):
    torch.manual_seed(0)
    image = torch.rand(2, 3, *size)
    enhanced = NETWORKS[name]().eval()(image)
    torch.testing.assert_close(enhanced, image, atol=0.05, rtol=0)
    assert enhanced.min() >= 0 and enhanced.max() <= 1


@pytest.mark.parametrize('level', [0.0, 0.5, 1.0, None])
@pytest.mark.parametrize('name', NETWORKS)
def test_every_parameter_gets_a_finite_gradient(name, level):
    torch.manual_seed(0)
    network, reference = NETWORKS[name](), torch.rand(2, 3, 40, 40)
    image = reference / 2 if level is None else torch.full_like(reference, level)
    optimiser = torch.optim.Adam(network.parameters())
    for _ in range(2):  # the context blocks' last layers start at zero
        optimiser.zero_grad()
        MSSSIML1Loss()(network(image), reference).backward()
        optimiser.step()
    assert all(p.grad.isfinite().all() for p in network.parameters())
    if level is None:  # a softmax ignores the bias of its logits
        assert [n for n, p in network.named_parameters() if not p.grad.any() and 'conv_mask.bias' not in n] == []


@torch.no_grad()
def test_attention_equals_a_naive_one():
    layer, x = blocks.SelfAttention(8, 2), torch.randn(1, 8, 3, 4)
    queries, keys, values = layer.queries_keys_values(layer.norm(x[0].flatten(1).T)).split(8, dim=1)
    heads = [(queries[:, h] @ keys[:, h].T / 2).softmax(1) @ values[:, h] for h in (slice(0, 4), slice(4, 8))]
    torch.testing.assert_close(layer(x), torch.cat(heads, dim=1).T.reshape(x.shape))


@pytest.mark.parametrize('size', [(64, 65), (200, 131), (40, 300)])
def test_tiles_are_bounded_exact_where_they_agree_and_fade_where_they_do_not(size):
    image, shapes = torch.rand(1, 3, *size), []
    torch.testing.assert_close(in_tiles(lambda tile: shapes.append(tile.shape[2:]) or tile**2, image, 64), image**2)
    assert max(map(max, shapes)) == 64
    offsets = iter([0, 1, 1, 0] * 9)
    blended = in_tiles(lambda tile: tile * 0 + next(offsets), image, 64)
    steepest = max(blended.diff(dim=dim).abs().max() for dim in (2, 3))
    assert steepest < 0.08 or size == (64, 65)


def test_ms_ssim_equals_independent_versions():
    rng = np.random.default_rng(0)
    first = ndimage.gaussian_filter(rng.uniform(size=(180, 192)), 1)
    second = (0.8 * first + rng.normal(0, 0.05, first.shape)).clip(0, 1)

    def ours(a, b):
        return float(ms_ssim(torch.tensor(a)[None, None], torch.tensor(b)[None, None]))

    settings = dict(data_range=1, gaussian_weights=True, use_sample_covariance=False)
    assert ours(first[:20], second[:20]) == pytest.approx(structural_similarity(first[:20], second[:20], **settings))
    expected, a, b = 1, first, second
    for scale, weight in enumerate(SCALE_WEIGHTS):
        expected *= structural_similarity(a, b, K1=0.01 if scale == 4 else 1e4, **settings) ** weight
        a, b = (x[: len(x) // 2 * 2].reshape(len(x) // 2, 2, -1, 2).mean((1, 3)) for x in (a, b))
    assert ours(first, second) == pytest.approx(expected, rel=1e-3)
    pair = [torch.tensor(x)[None, None].float() for x in (first, second)]
    wanted = 200 * (0.025 * (1 - expected) + 0.975 * F.l1_loss(*pair))
    assert float(MSSSIML1Loss()(*pair)) == pytest.approx(float(wanted), rel=1e-3)
