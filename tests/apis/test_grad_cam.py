import cv2
import numpy as np
import pytest
import torch

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.apis.grad_cam import grad_cam
from mine_mm.data.images import read_image, write_image
from mine_mm.runtime.named import model_path


def test_the_heat_lies_on_the_person_in_a_padded_picture(photo):
    picture = np.full((400, 900, 3), 90, np.uint8)
    picture[130:386, 620:856] = photo
    model = CheckpointModel(model_path('workers'))
    heat = grad_cam(model, picture, model.description.classes.index('person'), score_thr=0.05)
    assert heat.shape == (400, 900) and heat.max() == 1
    assert heat[130:386, 620:856].max() == 1 and heat[130:386, 620:856].mean() > heat[:, :500].mean()
    assert grad_cam(model, picture, 0, score_thr=1) is None


def test_a_segmentors_map_is_the_papers_formula(checkpoints, photo):
    model = CheckpointModel(checkpoints['coal'], image_size=96)
    picture, network = cv2.resize(photo, (96, 96)), model.network
    levels = network.extract_feat(model.batch(picture)['inputs'])
    logits = torch.nn.functional.interpolate(network.decode_head(levels), (96, 96), mode='bilinear')[0]
    label = int(logits.argmax(0).flatten().mode()[0])
    (gradient,) = torch.autograd.grad(logits[label][logits.argmax(0) == label].sum(), levels[-1])
    expected = cv2.resize((gradient.mean((2, 3), True) * levels[-1]).sum(1).relu()[0].detach().numpy(), (96, 96))
    np.testing.assert_allclose(grad_cam(model, picture, label), expected / expected.max(), atol=1e-3)


def test_the_command_draws_each_picture_through_an_enhancer(mine_mm, checkpoints, photo, tmp_path):
    for name in ('in/a.jpg', 'in/a.png'):
        write_image(tmp_path / name, photo)
    flags = ['--out', tmp_path / 'out', '--score-thr', 0, '--layer', 'backbone.sppf']
    assert mine_mm('cam', checkpoints['workers'], tmp_path / 'in', *flags) == 0
    files = list(tmp_path.glob('out/*/*'))
    assert {file.name for file in files} == {'0000_a.jpg', '0001_a.jpg'} and read_image(files[0]).shape == photo.shape


@pytest.mark.parametrize(
    ('words', 'message'),
    [
        (['workers', '--layer', 'backbone.spf'], 'closest are backbone.sppf'),
        (['workers', '--layer', 'neck'], 'does not give one map'),
        (['workers', '--layer', 'bbox_head.box_branches.0'], 'not on the way'),
        (['workers', '--classes', 'cat'], 'no class cat'),
        (['lowlight'], 'a detector or a segmentor'),
    ],
)
def test_mistakes_are_named(mine_mm, photo, tmp_path, capsys, words, message):
    write_image(tmp_path / 'a.jpg', photo)
    assert mine_mm('cam', words[0], tmp_path / 'a.jpg', '--out', tmp_path / 'out', *words[1:]) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.glob('out/[!.]*'))
