_base_ = './yolov8_n_muon_cpu.py'

# The recipe of the low-light ablation. Only the last epoch is scored, so nothing is picked on the scored images.
train_cfg = dict(max_epochs=30, val_interval=30)
default_hooks = dict(checkpoint=dict(interval=10))
