_base_ = '../pfvnet/pfvnet-fast_dust_cpu.py'

image_size = 128
model = dict(generator=dict(thumbnail=48))
train_cfg = dict(max_epochs=6)
