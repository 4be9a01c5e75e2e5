_base_ = './pfvnet-fast_deeplabv3plus_r18_cpu.py'

model = dict(enhancer=dict(frozen=False))
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(enhancer=dict(lr_mult=0.02))))
