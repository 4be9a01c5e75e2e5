_base_ = './pfvnet-fast_dust_cpu.py'

# For one 16:9 camera. Whole pictures in their own colours let it learn how bright the scene is without dust.
max_side = 256
train_pipeline = [_base_.train_pipeline[0], dict(type='RandomPairView', size=(256, 144)), dict(type='PackInputs')]
degradation = dict(prob=0.9)
train_cfg = dict(max_epochs=14, val_interval=14)
