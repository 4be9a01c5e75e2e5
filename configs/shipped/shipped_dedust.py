_base_ = '../pfvnet/pfvnet-fast_cpu.py'

view = dict(type='RandomPairView', size=(224, 160), upright=True)
train_pipeline = [dict(type='LoadPair'), '$view', dict(type='PackInputs')]
optim_wrapper = dict(optimizer=dict(_delete_=True, type='ConvMuon', lr=2e-3))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.01, by_epoch=False, end=50),
    dict(type='LinearLR', start_factor=1.0, end_factor=0.01, convert_to_iter_based=True),
]
train_cfg = dict(max_epochs=2, val_interval=2)
