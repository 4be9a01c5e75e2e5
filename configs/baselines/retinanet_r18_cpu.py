_base_ = './retinanet_r50_100e.py'

image_size = 320
model = dict(
    backbone=dict(depth=18, init_cfg=dict(checkpoint='hf://timm/resnet18.a1_in1k')),
    neck=dict(in_channels=[64, 128, 256, 512], out_channels=64),
    bbox_head=dict(in_channels=64, feat_channels=64, stacked_convs=2, anchor_generator=dict(octave_base_scale=1.5)),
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
