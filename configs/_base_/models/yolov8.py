model_scale = 's'

model = dict(
    type='SingleStageDetector',
    data_preprocessor=dict(
        type='DetDataPreprocessor',
        mean=[0.0, 0.0, 0.0],
        std=[255.0, 255.0, 255.0],
        bgr_to_rgb=True,
        pad_size_divisor=32,
        pad_value=114 / 255,
    ),
    backbone=dict(type='YOLOv8Backbone', scale='$model_scale'),
    neck=dict(type='YOLOv8PAFPN', scale='$model_scale'),
    bbox_head=dict(
        type='YOLOv8Head',
        scale='$model_scale',
        num_classes=80,
        loss_cls=dict(type='CrossEntropyLoss', use_sigmoid=True, loss_weight=0.5),
        loss_bbox=dict(type='YOLOv8CIoULoss', loss_weight=7.5),
        loss_dfl=dict(type='DistributionFocalLoss', loss_weight=1.5),
    ),
    train_cfg=dict(assigner=dict(type='YOLOv8Assigner', topk=10, alpha=0.5, beta=6.0)),
    test_cfg=dict(score_thr=0.001, nms_pre=3000, nms=dict(type='nms', iou_threshold=0.7), max_per_img=300),
)
