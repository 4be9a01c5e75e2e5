_base_ = './lienet_yolov8_n_cpu.py'

# The detector's loss trains the enhancer too, slowly enough that its sigmoid does not saturate.
model = dict(enhancer=dict(frozen=False))
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(enhancer=dict(lr_mult=0.1))))
