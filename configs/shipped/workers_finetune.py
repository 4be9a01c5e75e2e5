_base_ = '../yolov8/yolov8-mobilenet_n_cpu.py'

load_from = 'workers'
image_size = 384
model = dict(backbone=dict(init_cfg=None))
train_cfg = dict(max_epochs=10, val_interval=2)
train_dataloader = dict(batch_size=8)
optim_wrapper = dict(optimizer=dict(lr=0.002))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=20),
    dict(type='LinearLR', start_factor=1.0, end_factor=0.01),
]
