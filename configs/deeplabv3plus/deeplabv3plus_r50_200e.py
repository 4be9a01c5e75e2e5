_base_ = [
    'mmseg::_base_/models/deeplabv3plus_r50-d8.py',
    '../_base_/datasets/segmentation.py',
    '../_base_/default_runtime.py',
]

model = dict(data_preprocessor=dict(size_divisor=16))
visualizer = dict(type='SegLocalVisualizer')
train_cfg = dict(type='EpochBasedTrainLoop', max_epochs=200, val_interval=5)
optim_wrapper = dict(type='AmpOptimWrapper', optimizer=dict(type='Adam', lr=5e-4, betas=(0.9, 0.999), weight_decay=0))
custom_hooks = [dict(type='ChannelsLastHook')]
