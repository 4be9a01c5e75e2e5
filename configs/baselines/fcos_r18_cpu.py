_base_ = './fcos_r50_100e.py'

image_size = 320
model = dict(
    data_preprocessor=dict(mean=[123.675, 116.28, 103.53], std=[58.395, 57.12, 57.375], bgr_to_rgb=True),
    backbone=dict(depth=18, style='pytorch', init_cfg=dict(checkpoint='hf://timm/resnet18.a1_in1k')),
    neck=dict(in_channels=[64, 128, 256, 512], out_channels=64),
    bbox_head=dict(
        in_channels=64,
        feat_channels=64,
        stacked_convs=2,
        norm_on_bbox=True,
        center_sampling=True,
        loss_bbox=dict(type='GIoULoss'),
    ),
)
train_cfg = dict(max_epochs=10, val_interval=10)
train_dataloader = dict(batch_size=8, num_workers=0, persistent_workers=False)
val_dataloader = test_dataloader = dict(num_workers=0, persistent_workers=False)
optim_wrapper = dict(
    _delete_=True,
    type='AmpOptimWrapper',
    optimizer=dict(type='AdamW', lr=1e-3, weight_decay=0.05),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.5))),
)
