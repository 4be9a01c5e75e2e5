"""The converter, on files pickled from mock classes that have the names and the layout of Ultralytics' own."""

import os
import sys
from collections import defaultdict
from pathlib import Path
from types import ModuleType

import pytest
import torch
import torch.nn.functional as F
from mmengine import Config, DefaultScope
from torch import nn

from mine_mm.apis import Inferencer
from mine_mm.checkpoints.format import open_checkpoint, stamp_of
from mine_mm.checkpoints.ultralytics import convert
from mine_mm.cli.main import main
from mine_mm.compat import config_root
from mine_mm.errors import UserError

KINDS = ('Conv', 'Bottleneck', 'C2f', 'SPPF', 'Concat', 'DFL', 'Detect', 'C3', 'DetectionModel', 'SegmentationModel')
PACKAGE = ModuleType('ultralytics')
vars(PACKAGE).update({kind: type(kind, (nn.Module,), {'__module__': 'ultralytics'}) for kind in KINDS})
CLASSES = ('helmet', '矿工', 'bolt')


def part(kind, **attributes):
    module = getattr(PACKAGE, kind)()
    for name, value in attributes.items():
        setattr(module, name, value)
    return module


def conv(before, after, size=1, stride=1):
    norm = nn.BatchNorm2d(after, eps=1e-3, momentum=1.0)
    nn.init.uniform_(norm.weight, 0.3, 0.6)
    return part('Conv', conv=nn.Conv2d(before, after, size, stride, size // 2, bias=False), bn=norm, act=nn.SiLU())


def c2f(before, after, depth=1, add=False):
    half = after // 2
    chain = [part('Bottleneck', cv1=conv(half, half, 3), cv2=conv(half, half, 3), add=add) for _ in range(depth)]
    return part('C2f', cv1=conv(before, after), cv2=conv((2 + depth) * half, after), m=nn.ModuleList(chain))


def detect(widths, class_width=None):
    def branches(hidden, outputs):
        return nn.ModuleList(
            nn.Sequential(conv(width, hidden, 3), conv(hidden, hidden, 3), nn.Conv2d(hidden, outputs, 1))
            for width in widths
        )

    bins = nn.Conv2d(16, 1, 1, bias=False)
    bins.weight.data = torch.arange(16.0).view(1, 16, 1, 1)
    return part(
        'Detect', cv2=branches(64, 64), cv3=branches(class_width or widths[0], len(CLASSES)), dfl=part('DFL', conv=bins)
    )


def mock_model(stem=16, class_width=None):
    a, b, c, d, e = (stem * 2**level for level in range(5))
    layers = [
        *(conv(3, a, 3, 2), conv(a, b, 3, 2), c2f(b, b, 1, True), conv(b, c, 3, 2), c2f(c, c, 2, True)),
        *(conv(c, d, 3, 2), c2f(d, d, 2, True), conv(d, e, 3, 2), c2f(e, e, 1, True)),
        part('SPPF', cv1=conv(e, d), cv2=conv(4 * d, e), m=nn.MaxPool2d(5, 1, 2)),
        *(nn.Upsample(scale_factor=2), part('Concat', f=[-1, 6]), c2f(e + d, d)),
        *(nn.Upsample(scale_factor=2), part('Concat', f=[-1, 4]), c2f(d + c, c)),
        *(conv(c, c, 3, 2), part('Concat', f=[-1, 12]), c2f(c + d, d)),
        *(conv(d, d, 3, 2), part('Concat', f=[-1, 9]), c2f(d + e, e)),
        detect((c, d, e), class_width),
    ]
    for layer in layers:
        vars(layer).setdefault('f', -1)
    layers[-1].f = [15, 18, 21]
    return part('DetectionModel', model=nn.Sequential(*layers), names=dict(enumerate(CLASSES)))


def run(module, x):
    """What a mock computes."""
    match type(module).__name__:
        case 'Conv':
            return F.silu(module.bn(module.conv(x)))
        case 'C2f':
            links = list(run(module.cv1, x).chunk(2, 1))
            for link in module.m:
                links.append(run(link.cv2, run(link.cv1, links[-1])) + link.add * links[-1])
            return run(module.cv2, torch.cat(links, 1))
        case 'SPPF':
            x = run(module.cv1, x)
            return run(module.cv2, torch.cat([F.max_pool2d(x, size, 1, size // 2) for size in (1, 5, 9, 13)], 1))
        case 'Concat':
            return torch.cat(x, 1)
        case 'Detect':
            return tuple(list(map(run, branches, x, strict=False)) for branches in (module.cv3, module.cv2))
        case 'Sequential':
            outputs = []
            for layer in module:
                sources = getattr(layer, 'f', -1)
                x = run(layer, x if sources == -1 else [outputs[source] for source in sources])
                outputs.append(x)
            return x
    return module(x)


@pytest.fixture
def save(tmp_path):
    def save(**content):
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, 'ultralytics', PACKAGE)
            torch.save(content, tmp_path / 'best.pt')
        return tmp_path / 'best.pt'

    return save


def test_the_converted_model_loads_in_full_and_gives_the_same_outputs(save, tmp_path):
    from mmdet.registry import MODELS

    torch.manual_seed(0)
    images, theirs = torch.rand(4, 3, 96, 128), mock_model()
    run(theirs.model, images)  # With fitted batch norms, every layer sways the outputs.
    path = save(model=theirs.half(), ema=None, train_args=dict(project=Path('runs'), counts=defaultdict(list, a=[1])))
    assert main(['convert', str(path), '--out', str(tmp_path / 'new/out.pth')]) == 0

    checkpoint = open_checkpoint(tmp_path / 'new/out.pth')
    assert checkpoint['meta']['dataset_meta']['classes'] == CLASSES
    assert 'format_version' in stamp_of(checkpoint)
    config = Config.fromfile(config_root() / '_base_/models/yolov8.py').model
    config.backbone.scale = config.neck.scale = config.bbox_head.scale = 'n'
    config.bbox_head.num_classes = len(CLASSES)
    with DefaultScope.overwrite_default_scope('mmdet'):
        ours = MODELS.build(config).eval()
    ours.load_state_dict(checkpoint['state_dict'])
    class_logits, side_logits = run(theirs.float().eval().model, images)
    assert side_logits[0].std(0).mean() > 0.05
    torch.testing.assert_close(ours(images), (class_logits, side_logits), atol=1e-4, rtol=0)
    assert ours.bbox_head.bins.tolist() == list(range(16))


def test_the_average_is_preferred_and_the_scale_is_found(save):
    average = mock_model(stem=32)
    average.names = list(CLASSES)
    converted = convert(save(model=mock_model(), ema=average))
    assert converted['meta'] == dict(dataset_meta=dict(classes=CLASSES), model_scale='s')
    assert converted['state_dict']['backbone.stem.conv.weight'].equal(average.model[0].conv.weight)


@pytest.mark.parametrize(
    ('change', 'message'),
    [
        (lambda model: setattr(model, '__class__', PACKAGE.SegmentationModel), 'it is a SegmentationModel'),
        (lambda model: setattr(model.model[2], '__class__', PACKAGE.C3), 'layer 2 is C3'),
        (lambda model: setattr(model.model[11], 'f', [-1, 5]), r'layer 11 is Concat fed by \[-1, 5\]'),
        (lambda model: model.model.pop(-1), 'it has 22 layers'),
        (lambda model: setattr(model.model[3], 'act', nn.ReLU()), 'it has a ReLU'),
        (lambda model: setattr(model.model[12].m[0], 'add', True), 'has add=True'),
        (lambda model: setattr(model.model[1].conv, 'stride', (1, 1)), r'has stride=\(1, 1\)'),
        (lambda model: delattr(model.model[0], 'bn'), 'fused'),
        (lambda model: setattr(model.model[0], 'bn', nn.BatchNorm2d(64)), '64 channels, which is another scale'),
        (lambda model: model.names.pop(2), 'of another shape'),
        (lambda model: delattr(model, 'names'), 'not laid out'),
        (lambda model: setattr(model.model[0], 'act', model.model[0]), 'not in the model'),
    ],
)
def test_another_architecture_is_refused(save, change, message):
    change(model := mock_model())
    with pytest.raises(UserError, match=rf'best\.pt .*{message}'):
        convert(save(model=model))


def test_code_in_the_file_is_not_run(save, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / 'marker'),)

    with pytest.raises(UserError, match='holds no Ultralytics model'):
        convert(save(model=Payload()))
    assert not (tmp_path / 'marker').exists()


def test_it_opens_wherever_a_checkpoint_does(save):
    model = mock_model()
    weights = open_checkpoint(save(model=model))['state_dict']
    assert weights['backbone.stem.conv.weight'].equal(model.model[0].conv.weight)


def test_a_model_that_was_fine_tuned_from_coco_keeps_its_wide_class_branch(save):
    model = Inferencer(save(model=mock_model(class_width=80)), exact=True).model
    assert model.description.classes == CLASSES
    assert model.network.bbox_head.class_branches[0][0].conv.out_channels == 80


def test_the_input_is_never_overwritten(save, tmp_path, capsys):
    path = save(model=mock_model())
    before = path.read_bytes()
    (tmp_path / 'link').symlink_to(tmp_path)
    assert main(['convert', str(path), '--out', str(tmp_path / 'link/best.pt')]) == 1
    assert 'is the input' in capsys.readouterr().err
    assert path.read_bytes() == before
