_base_ = '../deeplabv3plus/pfvnet-fast_deeplabv3plus_r18_cpu.py'

image_size = 192
crop_size = 112
model = dict(pretrained=None)  # the demo downloads nothing
train_cfg = dict(max_epochs=10, val_interval=5)
