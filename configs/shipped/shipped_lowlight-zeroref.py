_base_ = '../tonenet/tonenet-local_zeroref.py'

# A second stage: give --weights the result of tonenet_zeroref.
train_cfg = dict(max_epochs=12, val_interval=12)
optim_wrapper = dict(optimizer=dict(lr=4e-4))
