_base_ = '../yolov8/yolov8-mobilenet_n_cpu.py'

data = dict(classes=['person', 'helmet', 'head'])

image_size = 800
model = dict(
    data_preprocessor=dict(
        batch_augments=[
            dict(type='BatchCameraEffects', mean='$model.data_preprocessor.mean', std='$model.data_preprocessor.std')
        ]
    ),
    # A helmet down a roadway is smaller than the finest stride.
    bbox_head=dict(least_distance=-1),
    train_cfg=dict(assigner=dict(least_side=12)),
    test_cfg=dict(nms=dict(iou_threshold=0.6)),
)
train_pipeline = [
    dict(type='LoadFittedImage', size=384, cache_megabytes=0),
    dict(type='LoadAnnotations', with_bbox=True),
    dict(type='RandomMiningHelmets', label=1),
    dict(type='RandomSteepView'),
    dict(type='ObjectMosaic', size=512, zooms=(0.4, 1.7), prob=0.8, scale=0.4, shift=0.25),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackDetInputs'),
]
# A wide frame keeps its distant helmets, and in a tall picture a near person stays within the sizes that were learnt.
test_pipeline = _base_.test_pipeline
test_pipeline[1]['scale'] = ('$image_size', 448)
train_dataloader = dict(
    batch_size=96, num_workers=15, persistent_workers=True, drop_last=True, dataset=dict(mosaic_pool=2000)
)
# A test would otherwise take the GPU's batch and loaders, which need 12 GB at this size.
val_dataloader = test_dataloader = dict(batch_size=4, num_workers=0)
train_cfg = dict(max_epochs=16, val_interval=100)
optim_wrapper = dict(
    optimizer=dict(lr=0.003, weight_decay=0.05),
    paramwise_cfg=dict(custom_keys={'backbone.body': dict(lr_mult=0.4)}),
)
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=200),
    dict(type='LinearLR', start_factor=1.0, end_factor=0.01, convert_to_iter_based=True),
]
custom_hooks = [dict(type='EMAHook', ema_type='ForeachExpMomentumEMA', momentum=0.002, gamma=200, update_buffers=True)]
