_base_ = '../lienet/zero-dce_90e.py'

image_size = 64
train_cfg = dict(max_epochs=10, val_interval=10)
train_dataloader = dict(num_workers=0, persistent_workers=False)
optim_wrapper = dict(optimizer=dict(lr=5e-4))
