_base_ = '../tonenet/tonenet-local_paired.py'

# A second stage: give --weights the result of tonenet_paired.
image_size = 192
model = dict(pixel_loss=dict(crop=128))
train_cfg = dict(max_epochs=6, val_interval=6)
train_dataloader = dict(batch_size=8)
optim_wrapper = dict(optimizer=dict(lr=1.5e-3))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=30),
    dict(type='LinearLR', start_factor=1.0, end_factor=0.01, convert_to_iter_based=True),
]
