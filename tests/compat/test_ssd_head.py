import torch
from mmengine import ConfigDict, DefaultScope

from mine_mm import compat


def make_head():
    compat.apply_mmdet()
    from mmdet.models.dense_heads import SSDHead

    anchors = dict(type='SSDAnchorGenerator', strides=[8], ratios=[[2]], min_sizes=[8], max_sizes=[16])
    test_cfg = ConfigDict(score_thr=0.5, nms_pre=10, nms=dict(type='nms', iou_threshold=0.5), max_per_img=10)
    with DefaultScope.overwrite_default_scope('mmdet'):
        return SSDHead(num_classes=2, in_channels=(4,), anchor_generator=anchors, test_cfg=test_cfg)


def test_ssd_predicts():
    logits = torch.zeros(1, 4 * 3, 1, 1)  # four anchors; two classes and the background
    logits[0, 1] = torch.tensor(8.0).log()
    (found,) = make_head().predict_by_feat(
        [logits], [torch.zeros(1, 16, 1, 1)], batch_img_metas=[dict(img_shape=(8, 8))]
    )
    assert found.labels.tolist() == [1]
    torch.testing.assert_close(found.scores, torch.tensor([0.8]))
    torch.testing.assert_close(found.bboxes, torch.tensor([[0.0, 0, 8, 8]]))


def test_a_head_may_still_have_a_loss_of_its_own():
    head = make_head()
    head.loss_cls = loss = torch.nn.BCELoss()
    assert head.loss_cls is loss
