import copy

import pytest
import torch

import mine_mm.det  # noqa: F401

# isort: split
from mmengine.hub import get_config
from mmengine.registry import MODELS, DefaultScope

from mine_mm.errors import UserError
from mine_mm.models.wrappers.with_enhancer import find_padding

HOSTS = {
    'BGR with std 1': 'mmdet::fcos/fcos_r50-caffe_fpn_gn-head_1x_coco.py',
    'RGB with ImageNet statistics': 'mmdet::retinanet/retinanet_r18_fpn_1x_coco.py',
}


class ByMean(torch.nn.Module):
    """Scales the red channel by the image's mean, so that padding and channel order would both show."""

    def forward(self, image):
        self.seen = image
        return torch.cat([image[:, :1] * image.mean((1, 2, 3), keepdim=True), image[:, 1:]], 1)


def host_with(path, **enhancer):
    settings = get_config(path).model
    settings.backbone.init_cfg = None
    with DefaultScope.overwrite_default_scope('mmdet'):
        plain = MODELS.build(copy.deepcopy(settings))
        return plain, MODELS.build({**settings, 'type': 'WithEnhancer', 'host': settings.type, 'enhancer': enhancer})


def backbone_input(model, bgr, make_samples):
    data = model.data_preprocessor(dict(inputs=[bgr], data_samples=make_samples([[]], bgr.shape[1:])))
    model.backbone, model.neck = torch.nn.Identity(), None
    return model.extract_feat(data['inputs'])


@pytest.mark.parametrize('path', HOSTS.values(), ids=HOSTS)
def test_the_enhancer_sees_rgb_in_0_to_1_and_the_host_its_own_convention(path, make_samples):
    plain, model = host_with(path, type='LIENet')
    added = set(model.state_dict()) - set(plain.state_dict())
    assert model.load_state_dict(plain.state_dict(), strict=False) == (
        sorted(added, key=list(model.state_dict()).index),
        [],
    )
    assert {key.split('.')[0] for key in added} == {'enhancer'}
    assert isinstance(model, type(plain))

    model.enhancer = ByMean()
    bgr = torch.randint(0, 100, (3, 40, 50)).float()  # the preprocessor pads it to 64x64
    found = backbone_input(model, bgr, make_samples)
    torch.testing.assert_close(model.enhancer.seen[0, :, :40, :50], bgr.flip(0) / 255)
    bgr[2] *= bgr.mean() / 255
    torch.testing.assert_close(found, backbone_input(plain, bgr, make_samples), atol=1e-3, rtol=1e-4)


def test_a_letterbox_does_not_sway_the_enhancer_and_stays_as_it_is(build_model):
    model = build_model('lienet_yolov8_n_cpu')
    model.enhancer = ByMean()
    frame, boxed = torch.rand(1, 3, 36, 64) * 0.06, torch.full((1, 3, 64, 64), 114 / 255)
    boxed[:, :, 14:50] = frame
    expected = boxed.clone()
    expected[:, :, 14:50] = ByMean()(frame)
    torch.testing.assert_close(model.enhance(boxed), expected)


def test_padding_is_a_mosaics_corners_and_not_grey_inside_the_picture():
    expected = torch.ones(1, 1, 12, 12, dtype=torch.bool)
    expected[..., 1:6, 3:6] = expected[..., 3:6, 6:12] = expected[..., 6:10, 0:6] = expected[..., 6:8, 6:9] = False
    image = torch.where(expected, 0.5, 0.1).repeat(1, 3, 1, 1)
    image[..., 4:7, 4:7] = 0.5
    assert find_padding(image, torch.full((1, 3), 0.5)).equal(expected)


def test_frozen_learns_nothing_and_joint_learns_from_the_detector(build_model, make_samples):
    samples = make_samples([[(8, 8, 50, 50, 0)]] * 2, (64, 64))
    for config, learns in (('lienet_yolov8_n_cpu', False), ('lienet-joint_yolov8_n_cpu', True)):
        model = build_model(config).train()
        sum(model.loss(torch.rand(2, 3, 64, 64), samples).values()).backward()
        assert (model.enhancer.training, model.enhancer.map_stride) == (learns, 8)
        assert {w.grad is not None and bool(w.grad.any()) for w in model.enhancer.parameters()} == {learns}


def test_its_own_loss_joins_the_hosts(build_model, make_samples):
    model = build_model('lienet-joint_yolov8_n_cpu', **{'model.enhancer.loss': dict(type='ZeroReferenceLoss')})
    image = torch.rand(2, 3, 64, 64) * 0.3
    losses = model.loss(image, make_samples([[], []], (64, 64)))
    expected = model.enhancer_loss(model.enhancer, image)[1]
    assert set(losses) == {'loss_cls', 'loss_bbox', 'loss_dfl', *(f'enhancer.{name}' for name in expected)}
    torch.testing.assert_close(losses['enhancer.loss_exposure'], expected['loss_exposure'])
    with pytest.raises(UserError, match='frozen'):
        build_model('lienet_yolov8_n_cpu', **{'model.enhancer.loss': dict(type='ZeroReferenceLoss')})


@pytest.mark.filterwarnings('ignore')
def test_the_pipeline_traces_and_follows_other_padding(build_model):
    model = build_model('lienet_yolov8-hfe_n_cpu').eval()
    model.forward = model.extract_feat
    traced = torch.jit._trace.trace(model, torch.rand(1, 3, 64, 64), check_trace=False)
    other = torch.rand(1, 3, 64, 64)
    other[:, :, 40:] = 114 / 255
    torch.testing.assert_close(traced(other), model.extract_feat(other))
