_base_ = '../lienet/lienet_cpu.py'

image_size = 160
train_cfg = dict(max_epochs=2)
