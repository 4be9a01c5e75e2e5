import itertools

import pytest
import torch
import torch.nn.functional as F

from mine_mm.models.dense_heads import HATHead, SlimHATHead
from mine_mm.models.layers import PSA, C2f_UIB
from mine_mm.models.layers.hybrid_attention import WindowAttention
from mine_mm.models.layers.psa import MapAttention


def naive_window_attention(layer, x):
    out = torch.zeros_like(x)
    queries, keys, values = (
        part(x).unflatten(3, (layer.num_heads, -1)) for part in (layer.queries, layer.keys, layer.values)
    )
    reach = layer.window + layer.margin - 1
    table = layer.position_bias.view(layer.num_heads, 2 * reach + 1, 2 * reach + 1)
    pixels = list(itertools.product(range(x.shape[1]), range(x.shape[2])))
    for row, column in pixels:
        top, left = (value - (value + layer.shift) % layer.window - layer.margin for value in (row, column))
        side = layer.window + 2 * layer.margin
        seen = [(r, c) for r, c in pixels if top <= r < top + side and left <= c < left + side]
        logits = [
            (queries[:, row, column] * keys[:, r, c]).sum(2) / keys.shape[4] ** 0.5
            + table[:, r - row + reach, c - column + reach]
            for r, c in seen
        ]
        weights = torch.stack(logits).softmax(0)[..., None]
        out[:, row, column] = (weights * torch.stack([values[:, r, c] for r, c in seen])).sum(0).flatten(1)
    return layer.project(out)


@pytest.mark.parametrize('size', [(1, 1), (3, 9), (8, 8), (7, 5)])
@pytest.mark.parametrize(
    ('channels', 'window', 'margin', 'shift'), [(6, 4, 0, 0), (96, 4, 1, 0), (6, 3, 2, 0), (6, 4, 0, 2)]
)
@torch.no_grad()
def test_windowed_attention_equals_a_naive_one(size, channels, window, margin, shift):
    torch.manual_seed(0)
    layer = WindowAttention(channels, window=window, head_width=48, margin=margin, shift=shift)
    x = torch.randn(2, *size, channels)
    layer.position_bias.normal_()
    torch.testing.assert_close(layer(x), naive_window_attention(layer, x), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(('channels', 'heads'), [(1, 1), (24, 1), (128, 2), (288, 4)])
@torch.no_grad()
def test_psas_attention_equals_torchs(channels, heads):
    torch.manual_seed(0)
    layer, x = MapAttention(channels).eval(), 4 * torch.randn(2, channels, 3, 5)
    assert (layer.num_heads, layer.key_width) == (heads, max(channels // heads // 2, 1))
    queries, keys = layer.queries_and_keys(x).reshape(2, heads, -1, 15).transpose(2, 3).chunk(2, dim=3)
    values = layer.values(x)
    attended = F.scaled_dot_product_attention(queries, keys, values.reshape(2, heads, -1, 15).transpose(2, 3))
    expected = layer.project(attended.transpose(2, 3).reshape(x.shape) + layer.position(values))
    torch.testing.assert_close(layer(x), expected, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(('start', 'middle'), [(0, 0), (3, 0), (0, 5), (3, 5)])
def test_the_inverted_bottleneck_has_its_parts_and_its_residual(start, middle):
    block = C2f_UIB(8, 16, 2, residual=True, expansion=2, start_kernel=start, middle_kernel=middle).blocks[0].eval()
    shapes = [tuple(weight.shape) for weight in block.parameters() if weight.ndim == 4]
    wanted = [(8, 1, start, start), (16, 8, 1, 1), (16, 1, middle, middle), (8, 16, 1, 1)]
    assert shapes == [shape for shape in wanted if shape[2]]
    torch.nn.init.zeros_(block.layers[-1].conv.weight)
    x = torch.randn(1, 8, 5, 7)
    torch.testing.assert_close(block(x), x)


def test_hathead_keeps_yolov8s_widths_and_has_hats_blocks():
    with torch.device('meta'):
        head = HATHead('m', 1)
    for branches, width, heads in ((head.box_branches, 64, 2), (head.class_branches, 192, 6)):
        for branch, incoming in zip(branches, (192, 384, 576), strict=True):
            assert branch[0].conv.weight.shape == (width, incoming, 3, 3)
            layers = [block.attention for block in branch[1].blocks]
            assert [(each.window, each.shift, each.margin) for each in layers] == [(16, 0, 0), (16, 8, 0), (16, 0, 4)]
            assert {(each.values.out_features, each.num_heads) for each in layers} == {(width, heads)}
            assert branch[1].conv.conv.weight.shape == (width, width, 3, 3)


@pytest.mark.parametrize(('name', 'size'), [('hpc', (64, 160)), ('hpc-slim', (96, 64))])
def test_every_parameter_of_the_detector_gets_a_gradient(build_model, make_samples, name, size):
    torch.manual_seed(0)
    model = build_model(f'yolov8-{name}_n_40e_relative-motion')
    outputs = model(torch.rand(2, 3, *size))
    sum((level * torch.randn_like(level)).sum() for levels in outputs for level in levels).backward()
    assert [
        name for name, p in model.named_parameters() if p.requires_grad and (p.grad is None or not p.grad.any())
    ] == []
    losses = model.loss(torch.rand(2, 3, *size), make_samples([[(8, 8, 50, 40, 0)], []], size))
    assert torch.isfinite(sum(losses.values()))


@pytest.mark.parametrize(
    ('name', 'parts'),
    [
        ('yolov8', set()),
        ('yolov8-psa', {PSA}),
        ('yolov8-psa-uib', {PSA, C2f_UIB}),
        ('yolov8-psa-hat', {PSA, HATHead}),
        ('yolov8-hpc', {PSA, C2f_UIB, HATHead}),
        ('yolov8-hpc-slim', {PSA, C2f_UIB, SlimHATHead}),
    ],
)
def test_the_rows_of_table_2(build_model, name, parts):
    kinds = [type(module) for module in build_model(f'{name}_m_200e_entropy-fusion').modules()]
    assert set(kinds) & {PSA, C2f_UIB, HATHead, SlimHATHead} == parts
    assert (kinds.count(PSA), kinds.count(C2f_UIB)) == (PSA in parts, 8 * (C2f_UIB in parts))
