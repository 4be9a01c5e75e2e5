_base_ = '../yolov8_hfe/lienet_yolov8-hfe_n_cpu.py'

image_size = 160
train_cfg = dict(max_epochs=12, val_interval=6)
train_dataloader = dict(batch_size=8)
