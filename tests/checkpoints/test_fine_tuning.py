import pytest
import torch

from mine_mm.checkpoints.fine_tuning import with_classes
from mine_mm.checkpoints.format import open_checkpoint, stamp, stamp_of

LEARNT = ['cat', 'Person', 'dog', 'bus', 'car']


@pytest.mark.parametrize(
    ('config', 'head', 'key', 'old_rows', 'new_rows'),
    [
        ('fcos_r18_cpu', 'bbox_head', 'conv_cls.weight', [1], [1]),
        ('retinanet_r18_cpu', 'bbox_head', 'retina_cls.bias', range(1, 45, 5), range(1, 18, 2)),  # nine anchors
        ('faster-rcnn_r18_cpu', 'roi_head.bbox_head', 'fc_cls.weight', [1, 5], [1, 2]),  # and the background
        ('faster-rcnn_r18_cpu', 'roi_head.bbox_head', 'fc_reg.weight', range(4, 8), range(4, 8)),
    ],
)
def test_mmdets_heads_keep_the_rows_of_a_shared_name(build_model, config, head, key, old_rows, new_rows):
    old, model = (build_model(config, **{f'model.{head}.num_classes': count}) for count in (5, 2))
    weights, key = old.state_dict(), f'{head}.{key}'
    weights[key].normal_()
    wanted = model.state_dict()[key].clone()
    wanted[list(new_rows)] = weights[key][list(old_rows)]
    checkpoint = dict(state_dict=weights, meta=dict(dataset_meta=dict(classes=LEARNT)))
    assert with_classes(checkpoint, model, ['bolt', 'person'])[key].equal(wanted)


def test_a_start_from_80_classes_keeps_its_class_and_its_threshold(
    mine_mm, build_model, scenes, tiny, tmp_path, capsys
):
    weights, classes = build_model('yolov8_n_cpu').state_dict(), [*map(str, range(79)), 'helmet']
    meta = dict(dataset_meta=dict(classes=classes), mine_mm=stamp(threshold=0.4))
    torch.save(dict(state_dict=weights, meta=meta), start := tmp_path / 'coco.pth')
    flags = ['--data', scenes, '--classes', 'lamp', 'helmet', *tiny[:2]]
    training = ['--weights', start, '--work-dir', tmp_path / 'run', *tiny[2:], '--cfg-options']
    assert mine_mm('train', 'yolov8_n_cpu', *flags, *training, 'optim_wrapper.optimizer.lr=0.0') == 0
    said = capsys.readouterr().out
    assert 'Left as they were' not in said and 'The threshold stays at 0.4' in said

    tuned = open_checkpoint(tmp_path / 'run/best.pth')
    first, last = (f'bbox_head.class_branches.0.{layer}.weight' for layer in ('0.conv', '2'))
    torch.testing.assert_close(tuned['state_dict'][first], weights[first])
    torch.testing.assert_close(tuned['state_dict'][last][1], weights[last][79])
    assert stamp_of(tuned)['threshold'] == 0.4
    assert mine_mm('test', 'yolov8_n_cpu', tmp_path / 'run/best.pth', *flags, '--work-dir', tmp_path / 'out') == 0
