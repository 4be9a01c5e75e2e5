import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.checkpoints.format import open_checkpoint
from mine_mm.models.enhancers import LocalToneNet, ToneNet
from mine_mm.models.losses.tonenet_losses import MatchedExposureLoss, NeighbourLoss


@pytest.mark.parametrize('kind', [ToneNet, LocalToneNet])
@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0, 0.02, 0.2, 1]))
def test_any_size_and_level_stays_in_range(kind, height, width, level):
    torch.manual_seed(0)
    network, image = kind(), level * torch.rand(2, 3, height, width)
    torch.nn.init.normal_(network.output.weight)
    result = network(image)
    assert result.shape == image.shape and 0 <= result.min() <= result.max() <= 1


@pytest.mark.parametrize(('level', 'wanted'), [(0.02, 0.55), (0.14, 0.55), (0.3, 0.3), (0.8, 0.8), (0, 0)])
def test_the_curve_on_a_flat_picture(level, wanted):
    torch.testing.assert_close(
        ToneNet()(torch.full((1, 3, 9, 9), float(level))), torch.full((1, 3, 9, 9), float(wanted))
    )


def test_the_neighbours_give_a_quadratic_surface_exactly_and_no_pixels_own_noise():
    y, x = torch.meshgrid(*[torch.linspace(0, 1, 12)] * 2, indexing='ij')
    surface = (0.4 + 0.3 * x * x - 0.1 * x * y + 0.2 * y * y).expand(1, 3, 12, 12).clone()  # too lit for the curve
    assert NeighbourLoss()(ToneNet(), surface)[1]['loss_noise'] < 1e-9
    surface[..., 5, 5] += 0.1
    assert NeighbourLoss()(ToneNet(), surface)[1]['loss_noise'].item() == pytest.approx(100 * 0.1**2 / 25, rel=1e-3)


@pytest.mark.parametrize(('kind', 'level'), [(ToneNet, 0.3), (ToneNet, 0.7), (LocalToneNet, 0.7)])
def test_the_references_brightness_is_not_held_against_the_network(kind, level):
    assert MatchedExposureLoss()(kind(), torch.full((1, 3, 20, 20), 0.05), torch.full((1, 3, 20, 20), level)) < 1e-3


def test_training_without_references_opens_none(mine_mm, scenes, tiny, tmp_path, monkeypatch):
    from mine_mm.data.images import read_image, write_image

    for file in (scenes / 'images/train').iterdir():
        for side, picture in dict(low=read_image(file), high=255 - read_image(file)).items():
            write_image(tmp_path / 'data' / side / file.name, picture)
    opened = set()
    monkeypatch.setattr(
        'mine_mm.datasets.transforms.pairs.read_image', lambda path: opened.add(path) or read_image(path)
    )
    for config, sides in dict(tonenet_zeroref={'low'}, tonenet_paired={'low', 'high'}).items():
        assert mine_mm('train', config, '--data', tmp_path / 'data', '--work-dir', tmp_path / config, *tiny) == 0
        assert {side for side in ('low', 'high') for path in opened if side in path[len(str(tmp_path)) :]} == sides
        assert open_checkpoint(tmp_path / config / 'last.pth')['state_dict']['generator.output.weight'].any()
