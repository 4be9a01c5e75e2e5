custom_imports = dict(imports=['mine_mm.det'])
default_scope = 'mmdet'

image_size = 640
colour_augmentation = dict(type='RandomHSVGain', hue=0.015, saturation=0.7, value=0.4)
mosaic = dict(type='MosaicAffine', size='$image_size', scale=0.5, shift=0.1, pad_value=114)

train_pipeline = [
    dict(type='LoadFittedImage', size='$image_size'),
    dict(type='LoadAnnotations', with_bbox=True),
    '$colour_augmentation',
    '$mosaic',
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackDetInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=('$image_size', '$image_size'), keep_ratio=True),
    dict(type='Pad', size=('$image_size', '$image_size'), pad_val=dict(img=(114, 114, 114))),
    dict(type='LoadAnnotations', with_bbox=True),
    dict(type='PackDetInputs', meta_keys=('img_id', 'img_path', 'ori_shape', 'img_shape', 'scale_factor')),
]

train_dataloader = dict(
    batch_size=32,
    num_workers=8,
    persistent_workers=True,
    sampler=dict(type='DefaultSampler', shuffle=True),
    dataset=dict(type='LabelledImages', pipeline='$train_pipeline', mosaic_pool=256),
)
val_dataloader = dict(
    batch_size='$train_dataloader.batch_size',
    num_workers='$train_dataloader.num_workers',
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='LabelledImages', pipeline='$test_pipeline'),
)
test_dataloader = val_dataloader
val_evaluator = dict(type='DetectionMetric')
test_evaluator = dict(type='DetectionMetric')
val_cfg = dict(type='ValLoopWithLoss')
test_cfg = dict(type='TestLoop')

# For `--tta`: the image and its mirror.
tta_model = dict(type='DetTTAModel', tta_cfg=dict(nms=dict(type='nms', iou_threshold=0.7), max_per_img=300))
tta_pipeline = [
    *test_pipeline[:2],
    dict(
        type='TestTimeAug',
        transforms=[
            [dict(type='RandomFlip', prob=0.0), dict(type='RandomFlip', prob=1.0)],
            [test_pipeline[2]],
            [test_pipeline[3]],
            [dict(type='PackDetInputs', meta_keys=(*test_pipeline[4]['meta_keys'], 'flip', 'flip_direction'))],
        ],
    ),
]
