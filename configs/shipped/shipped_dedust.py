_base_ = '../pfvnet/pfvnet-fast_dust_cpu.py'

max_side = 256
view = dict(type='RandomPairView', size=(224, 160), upright=True)
train_pipeline = [_base_.train_pipeline[0], '$view', dict(type='PackInputs')]
degradation = dict(states=['low', 'high', 'mist', 'fog', 'fog', 'fog'], prob=0.7)
optim_wrapper = dict(optimizer=dict(_delete_=True, type='ConvMuon', lr=2e-3))
train_cfg = dict(max_epochs=10, val_interval=10)
