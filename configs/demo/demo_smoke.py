_base_ = '../yolov8_hpc/yolov8-hpc-slim_n_40e_relative-motion.py'

image_size = 160
train_cfg = dict(max_epochs=12, val_interval=6)
train_dataloader = dict(batch_size=8)
