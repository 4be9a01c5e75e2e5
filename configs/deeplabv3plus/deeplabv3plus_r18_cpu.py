_base_ = './deeplabv3plus_r50_200e.py'

crop_size = 224
norm_cfg = dict(type='BN')
model = dict(
    pretrained='hf://timm/resnet18.a1_in1k',
    backbone=dict(type='ResNet', depth=18, strides=(1, 2, 2, 1), dilations=(1, 1, 1, 2), norm_cfg=norm_cfg),
    decode_head=dict(
        in_channels=512, channels=64, dilations=(1, 3, 6, 9), c1_in_channels=64, c1_channels=32, norm_cfg=norm_cfg
    ),
    auxiliary_head=None,
)
train_cfg = dict(max_epochs=50, val_interval=10)
train_dataloader = dict(batch_size=8, num_workers=0, persistent_workers=False)
optim_wrapper = dict(
    optimizer=dict(type='AdamW', lr=2e-3, weight_decay=0.05),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.25))),
)
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=30),
    dict(type='CosineAnnealingLR', eta_min_ratio=0.01),
]
custom_hooks = [
    *_base_.custom_hooks,
    dict(type='EMAHook', ema_type='ExponentialMovingAverage', momentum=0.02, update_buffers=True),
]
