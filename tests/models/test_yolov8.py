import math

import numpy as np
import pytest
import torch

import mine_mm.det  # noqa: F401

# isort: split
from mine_mm.models.dense_heads import YOLOv8Head
from mine_mm.models.task_modules import YOLOv8Assigner
from mine_mm.models.task_modules import yolov8_assigner as assigner


def ciou(a, b):
    width, height = max(min(a[2], b[2]) - max(a[0], b[0]), 0), max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    (wa, ha), (wb, hb) = ((box[2] - box[0], box[3] - box[1]) for box in (a, b))
    iou = width * height / (wa * ha + wb * hb - width * height)
    diagonal = (max(a[2], b[2]) - min(a[0], b[0])) ** 2 + (max(a[3], b[3]) - min(a[1], b[1])) ** 2
    centres = ((a[0] + a[2] - b[0] - b[2]) ** 2 + (a[1] + a[3] - b[1] - b[3]) ** 2) / 4
    v = 4 / math.pi**2 * (math.atan(wb / hb) - math.atan(wa / ha)) ** 2
    return iou - centres / diagonal - v * v / (1 - iou + v)


def naive_assignment(scores, boxes, points, objects):
    """{point: (object, soft target)} for one image, without the points whose target is zero."""
    taken = {}
    for number, (*box, label) in enumerate(objects):
        inside = [p for p, (x, y) in enumerate(points) if box[0] < x < box[2] and box[1] < y < box[3]]
        overlap = {p: max(ciou(boxes[p], box), 0) for p in inside}
        alignment = {p: scores[p][label] ** 0.5 * overlap[p] ** 6 for p in inside}
        for p in sorted(inside, key=alignment.get, reverse=True)[:10]:
            if p not in taken or overlap[p] > taken[p][1]:
                taken[p] = number, overlap[p], alignment[p]
    result = {}
    for p, (number, _, alignment) in taken.items():
        own = [claim for claim in taken.values() if claim[0] == number]
        if alignment:
            result[p] = number, alignment * max(c[1] for c in own) / (max(c[2] for c in own) + 1e-9)
    return result


def random_case(seed):
    """Three 96x64 images, of which one is empty, and a head's outputs for them."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    objects = [
        [
            (x, y, x + rng.uniform(3, 55), y + rng.uniform(3, 40), int(rng.integers(3)))
            for x, y in rng.uniform(0, 24, (n, 2))
        ]
        for n in (5, 0, 2)
    ]
    logits = [torch.randn(3, 3, 64 // stride, 96 // stride) for stride in (8, 16, 32)]
    falling = -0.5 * torch.arange(16.0).repeat(4).view(64, 1, 1)
    return objects, logits, [torch.randn(3, 64, *level.shape[2:]) + falling for level in logits]


def naive_outputs(logits, sides, image):
    """For each point: its centre, stride, class probabilities, sides' distributions and box."""
    rows = []
    for stride, level_logits, level_sides in zip((8, 16, 32), logits, sides, strict=True):
        for y, x in np.ndindex(level_logits.shape[2:]):
            cx, cy = (x + 0.5) * stride, (y + 0.5) * stride
            spread = level_sides[image, :, y, x].double().view(4, 16).softmax(1).numpy()
            left, top, right, bottom = spread @ np.arange(16) * stride
            box = cx - left, cy - top, cx + right, cy + bottom
            rows.append(((cx, cy), stride, level_logits[image, :, y, x].double().sigmoid().numpy(), spread, box))
    return zip(*rows, strict=True)


@pytest.mark.parametrize(('scale', 'count'), [('n', 3_157_200), ('s', 11_166_560), ('m', 25_902_640)])
def test_parameter_counts(build_model, scale, count):
    assert sum(weight.numel() for weight in build_model(f'yolov8_{scale}_300e').parameters()) == count


@pytest.mark.parametrize('seed', range(6))
def test_assigner_equals_a_naive_one(seed, monkeypatch):
    monkeypatch.setattr(assigner, 'OBJECTS_AT_ONCE', 3)
    objects, logits, sides = random_case(seed)
    outputs = [list(naive_outputs(logits, sides, image)) for image in range(3)]
    flat = torch.tensor([(image, *row) for image, rows in enumerate(objects) for row in rows])
    owner, point, target = YOLOv8Assigner().assign(
        *(torch.tensor(np.array([output[column] for output in outputs]), dtype=torch.float) for column in (2, 4)),
        torch.tensor(outputs[0][0]),
        assigner.Objects(flat[:, 0].long(), flat[:, 5].long(), flat[:, 1:5].float()),
    )
    found = {(int(o), int(p)): float(t) for o, p, t in zip(owner, point, target, strict=True) if t > 0}
    expected = {
        (number + sum(map(len, objects[:image])), p): soft
        for image, (points, _, scores, _, boxes) in enumerate(outputs)
        for p, (number, soft) in naive_assignment(scores, boxes, points, objects[image]).items()
    }
    assert len(expected) > 20
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize('seed', range(3))
def test_losses_equal_naive_ones(seed, make_samples):
    objects, logits, sides = random_case(seed)
    classes = boxes_term = distribution = weights = 0
    for image in range(3):
        points, strides, scores, spreads, boxes = naive_outputs(logits, sides, image)
        targets = np.zeros((len(points), 3))
        for p, (number, soft) in naive_assignment(scores, boxes, points, objects[image]).items():
            x1, y1, x2, y2, label = objects[image][number]
            (x, y), targets[p, label] = points[p], soft
            weights += soft
            boxes_term += soft * (1 - ciou(boxes[p], (x1, y1, x2, y2)))
            for spread, distance in zip(
                spreads[p], np.array([x - x1, y - y1, x2 - x, y2 - y]) / strides[p], strict=True
            ):
                low, share = int(distance), distance % 1
                distribution -= soft / 4 * ((1 - share) * np.log(spread[low]) + share * np.log(spread[low + 1]))
        classes -= (targets * np.log(scores) + (1 - targets) * np.log(1 - np.array(scores))).sum()
    truths = [sample.gt_instances for sample in make_samples(objects, (64, 96))]
    losses = YOLOv8Head('n', 3).loss_by_feat(logits, sides, truths, [{}] * 3)
    expected = dict(loss_cls=0.5 * classes, loss_bbox=7.5 * boxes_term, loss_dfl=1.5 * distribution)
    assert {name: float(value) * weights / 3 for name, value in losses.items()} == pytest.approx(expected, rel=1e-3)


def test_predictions_are_in_source_pixels_and_inside_the_image(build_model):
    head = build_model('yolov8_n_cpu', **{'model.bbox_head.num_classes': 2}).bbox_head
    logits = [torch.full((1, 2, size, size), -20.0) for size in (8, 4, 2)]
    sides = [torch.zeros(1, 64, size, size) for size in (8, 4, 2)]
    logits[0][0, 1, 2, 6] = 0  # the point (52, 20)
    sides[0][0, [1, 16 + 2, 32 + 3, 48 + 1], 2, 6] = 50  # 8 left, 16 up, 24 right and 8 down
    meta = dict(scale_factor=(0.5, 0.5), ori_shape=(100, 128), img_shape=(64, 64))
    (found,) = head.predict_by_feat(logits, sides, [meta], rescale=True)
    assert (found.bboxes.tolist(), found.labels.tolist(), found.scores.tolist()) == ([[88, 8, 128, 56]], [1], [0.5])


def test_biases_survive_init_weights(build_model):
    model = build_model('yolov8_n_cpu')
    model.init_weights()
    assert model.bbox_head.class_branches[0][-1].bias[0].item() == pytest.approx(math.log(5 / 80 / 6400))
    assert model.bbox_head.box_branches[2][-1].bias.unique().tolist() == [1]


@pytest.mark.parametrize('config', ['yolov8_n_cpu', 'lienet_yolov8-hfe_n_cpu', 'lienet-joint_yolov8_n_cpu'])
@pytest.mark.parametrize('objects', [[[], []], [[], [(8, 8, 40, 50, 1)]], [[(5, 5, 6, 6, 0)], [(0, 0, 64, 64, 0)] * 2]])
def test_flat_images_and_empty_labels_give_every_weight_a_finite_gradient(build_model, make_samples, config, objects):
    model = build_model(config)
    for level in (0, 0.5, 1):
        model.zero_grad()
        total = sum(model.loss(torch.full((2, 3, 64, 64), float(level)), make_samples(objects, (64, 64))).values())
        total.backward()
        assert total.isfinite()
        assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)


def test_a_class_is_not_taught_as_absent_inside_its_ignored_box(make_samples):
    logits = [torch.zeros(2, 2, size, size, requires_grad=True) for size in (8, 4, 2)]
    sides = [torch.zeros(2, 64, size, size) for size in (8, 4, 2)]
    true, ignored = (
        [sample.gt_instances for sample in make_samples(rows, (64, 64))]
        for rows in ([[], [(0, 0, 30, 30, 0)]], [[], [(32, 0, 64, 64, 1)]])
    )
    YOLOv8Head('n', 2).loss_by_feat(logits, sides, true, [{}] * 2, ignored)['loss_cls'].backward()
    untaught = torch.zeros(2, 2, 8, 8, dtype=torch.bool)
    untaught[1, 1, :, 4:] = True
    assert (logits[0].grad == 0).equal(untaught)


def test_a_box_between_the_points_is_learnt_with_a_least_side_and_a_negative_distance(make_samples):
    head = YOLOv8Head('n', 1, least_distance=-1, train_cfg=dict(assigner=dict(type='YOLOv8Assigner', least_side=12)))
    box = [13, 14, 19, 19]  # the points are at 12 and 20
    truths = [sample.gt_instances for sample in make_samples([[(*box, 0)]], (32, 32))]
    logits = [torch.zeros(1, 1, size, size, requires_grad=True) for size in (4, 2, 1)]
    sides = [(-(torch.arange(16.0) - 2).abs() * 3).repeat(4).view(1, 64, 1, 1).repeat(1, 1, n, n) for n in (4, 2, 1)]
    optimiser = torch.optim.Adam([*logits, *(each.requires_grad_() for each in sides)], 0.2)
    for _ in range(150):
        optimiser.zero_grad()
        sum(head.loss_by_feat(logits, sides, truths, [{}]).values()).backward()
        optimiser.step()
    scores, side_logits, priors = head.flatten(logits, sides)
    best = scores.argmax()
    assert head.decode(side_logits[0, best], priors[best]).tolist() == pytest.approx(box, abs=0.5)
