_base_ = ['../_base_/datasets/enhancement.py', '../_base_/default_runtime.py']

model = dict(
    type='ZeroReferenceEnhancer',
    generator=dict(type='LIENet', curve='dual_gamma', gamma=4.0, passes=1, map_stride=1),
    pixel_loss=dict(
        type='ZeroReferenceLoss',
        exposure_level=0.6,
        spatial_weight=1.0,
        exposure_weight=1.0,
        colour_weight=0.5,
        smoothness_weight=20.0,
    ),
    data_preprocessor=dict(type='DataPreprocessor', mean=0.0, std=255.0, output_channel_order='RGB'),
)

train_cfg = dict(type='EpochBasedTrainLoop', max_epochs=90, val_interval=10)
optim_wrapper = dict(type='OptimWrapper', optimizer=dict(type='Adam', lr=1e-4))
