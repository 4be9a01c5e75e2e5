# Goes beside a whole mmdet config. mmengine lets no two bases set one key, so each child points its own at these.
runner_type = 'UnresolvedConfig'
data = dict(root=None, classes=None)
randomness = dict(seed=0)
image_size = 640

templates = dict(
    train_set=dict(
        type='LabelledImages',
        pipeline=[
            dict(type='LoadFittedImage', size='$image_size'),
            dict(type='LoadAnnotations', with_bbox=True),
            dict(type='RandomHSVGain'),
            dict(type='MosaicAffine', size='$image_size', mosaic=False, pad_value=114),
            dict(type='RandomFlip', prob=0.5),
            dict(type='PackDetInputs'),
        ],
    ),
    test_set=dict(
        type='LabelledImages',
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(type='Resize', scale=('$image_size', '$image_size'), keep_ratio=True),
            dict(type='Pad', size=('$image_size', '$image_size'), pad_val=dict(img=(114, 114, 114))),
            dict(type='LoadAnnotations', with_bbox=True),
            dict(type='PackDetInputs', meta_keys=('img_id', 'img_path', 'ori_shape', 'img_shape', 'scale_factor')),
        ],
    ),
    # mmdet's schedules name epochs of COCO. This one fits any length.
    schedule=[
        dict(type='LinearLR', start_factor=0.001, by_epoch=False, end=100),
        dict(type='LinearLR', start_factor=1.0, end_factor=0.01),
    ],
)
