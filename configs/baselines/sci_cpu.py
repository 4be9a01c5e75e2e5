_base_ = '../lienet/lienet_cpu.py'

image_size = 64
model = dict(generator=dict(_delete_=True, type='SCI'), pixel_loss=dict(_delete_=True, type='SelfCalibratedLoss'))
train_cfg = dict(max_epochs=20, val_interval=5)
optim_wrapper = dict(optimizer=dict(lr=2e-3))
