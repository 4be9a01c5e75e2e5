_base_ = './pfvnet_haze_100k.py'

image_size = 256
max_side = 512
model = dict(generator=dict(type='PFVnetFast'), pixel_loss=dict(ssim_share=0.2))
train_cfg = dict(_delete_=True, type='EpochBasedTrainLoop', max_epochs=120, val_interval=40)
train_dataloader = dict(batch_size=4, num_workers=0, persistent_workers=False, sampler=dict(type='DefaultSampler'))
optim_wrapper = dict(type='AmpOptimWrapper', optimizer=dict(lr=2e-3), clip_grad=dict(max_norm=20.0))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=50),
    dict(type='CosineAnnealingLR', eta_min_ratio=0.01),
]
default_hooks = dict(checkpoint=dict(interval=10))
log_processor = dict(by_epoch=True)
