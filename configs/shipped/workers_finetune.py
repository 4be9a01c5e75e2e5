_base_ = '../yolov8/yolov8-mobilenet_n_cpu.py'

load_from = 'workers'
image_size = 800
model = dict(
    data_preprocessor=dict(
        batch_augments=[
            dict(type='BatchCameraEffects', mean='$model.data_preprocessor.mean', std='$model.data_preprocessor.std')
        ]
    ),
    backbone=dict(init_cfg=None, frozen_stages=1),
    # A helmet down a roadway is smaller than the finest stride.
    train_cfg=dict(assigner=dict(least_side=12)),
    test_cfg=dict(nms=dict(iou_threshold=0.6)),
)
# Crops about the objects show them at their size, for less work. Smaller ones seldom hold a whole person who is near.
mosaic = dict(crop=544, zooms=(0.6, 1.5), prob=0.6, scale=0.3, shift=0.2)
train_cfg = dict(max_epochs=15, val_interval=15)
train_dataloader = dict(batch_size=4)
optim_wrapper = dict(optimizer=dict(lr=0.001))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=20),
    dict(type='LinearLR', start_factor=1.0, end_factor=0.01),
]
custom_hooks = [_base_.custom_hooks[0]]
