_base_ = './lienet_90e.py'

image_size = 256
model = dict(generator=dict(map_stride=8))
train_cfg = dict(max_epochs=5, val_interval=5)
train_dataloader = dict(num_workers=0, persistent_workers=False)
optim_wrapper = dict(optimizer=dict(lr=5e-4))
