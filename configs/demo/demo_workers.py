_base_ = '../yolov8_hfe/lienet_yolov8-hfe_n_cpu.py'

image_size = 160
train_cfg = dict(max_epochs=14, val_interval=7)
train_dataloader = dict(batch_size=8)
