_base_ = ['../_base_/datasets/enhancement.py', '../_base_/default_runtime.py']

image_size = 192
max_side = None  # training reduces larger images to this first
train_pipeline = [
    dict(type='LoadPair', max_side='$max_side'),
    dict(type='RandomPairView', size='$image_size'),
    dict(type='RandomPairColour'),
    dict(type='RandomInterference'),
    dict(type='PackInputs'),
]
model = dict(
    type='ReferenceEnhancer',
    generator=dict(type='PFVnet'),
    pixel_loss=dict(type='MSSSIML1Loss', ssim_share=0.025, loss_weight=200.0),
    data_preprocessor=dict(type='DataPreprocessor', mean=0.0, std=255.0, output_channel_order='RGB'),
)

train_cfg = dict(type='IterBasedTrainLoop', max_iters=100_000, val_interval=2000)
train_dataloader = dict(sampler=dict(type='InfiniteSampler'))
optim_wrapper = dict(type='OptimWrapper', optimizer=dict(type='AdamW', lr=4e-4, betas=(0.9, 0.999), weight_decay=0))
param_scheduler = [
    dict(type='CosineRestartLR', by_epoch=False, end=19_500, periods=[19_500], eta_min=1e-5),
    dict(
        type='CosineRestartLR',
        by_epoch=False,
        begin=19_500,
        end=100_000,
        periods=[80_500],
        restart_weights=[0.5],
        eta_min=1e-6,
    ),
]
default_hooks = dict(checkpoint=dict(interval=2000))
log_processor = dict(by_epoch=False)
