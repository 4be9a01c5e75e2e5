_base_ = './yolov8_n_300e.py'

image_size = 320
train_cfg = dict(max_epochs=30, val_interval=3)
train_dataloader = dict(batch_size=16, num_workers=0, persistent_workers=False, dataset=dict(mosaic_pool=0))
optim_wrapper = dict(optimizer=dict(_delete_=True, type='AdamW', lr=0.002, weight_decay=5e-4))
auto_scale_lr = dict(base_batch_size=16)
