custom_imports = dict(imports=['mine_mm.seg'])
default_scope = 'mmseg'

image_size = 512
crop_size = '$image_size'

train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='RandomResize', scale=('$image_size', '$image_size'), ratio_range=(0.7, 1.5), keep_ratio=True),
    dict(type='RandomCrop', crop_size='$crop_size', cat_max_ratio=0.85),
    dict(type='RandomFlip', prob=0.75, direction=['horizontal', 'vertical', 'diagonal']),
    dict(type='RandomHSVGain', hue=0.015, saturation=0.3, value=0.3),
    dict(type='PackSegInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=('$image_size', '$image_size'), keep_ratio=True),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]

train_dataloader = dict(
    batch_size=10,
    num_workers=4,
    persistent_workers=True,
    sampler=dict(type='DefaultSampler', shuffle=True),
    dataset=dict(type='MaskedImages', pipeline='$train_pipeline'),
)
val_dataloader = dict(
    batch_size=1,
    num_workers='$train_dataloader.num_workers',
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='MaskedImages', pipeline='$test_pipeline'),
)
test_dataloader = val_dataloader
val_evaluator = dict(type='SegmentationMetric')
test_evaluator = dict(type='SegmentationMetric')
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')

# For `--tta`: the image and its mirror.
tta_model = dict(type='SegTTAModel')
tta_pipeline = [
    *test_pipeline[:2],
    dict(
        type='TestTimeAug',
        transforms=[
            [dict(type='RandomFlip', prob=0.0), dict(type='RandomFlip', prob=1.0)],
            [dict(type='LoadMask')],
            [test_pipeline[3]],
        ],
    ),
]
