_base_ = ['../_base_/datasets/enhancement.py', '../_base_/default_runtime.py']

image_size = 320
train_pipeline = [
    dict(type='LoadPair', keys=['img']),
    dict(type='RandomPairView', size='$image_size'),
    dict(type='PackInputs'),
]
model = dict(
    type='ZeroReferenceEnhancer',
    generator=dict(type='ToneNet'),
    pixel_loss=dict(type='NeighbourLoss'),
    data_preprocessor=dict(type='DataPreprocessor', mean=0.0, std=255.0, output_channel_order='RGB'),
)

train_cfg = dict(type='EpochBasedTrainLoop', max_epochs=200, val_interval=100)
train_dataloader = dict(batch_size=4, num_workers=0, persistent_workers=False)
optim_wrapper = dict(type='AmpOptimWrapper', optimizer=dict(type='ConvMuon', lr=4e-3, weight_decay=0.01))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=50),
    dict(type='LinearLR', start_factor=1.0, end_factor=0.01),
]
default_hooks = dict(checkpoint=dict(interval=20))
