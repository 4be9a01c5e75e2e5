_base_ = '../yolov8/yolov8-mobilenet_n_cpu.py'

image_size = 384
data = dict(classes=['person', 'helmet'])
# Fresh darkness at each epoch, on most tiles. Reducing a photo to this size takes about a quarter off its noise.
degradation = dict(type='LowLightSynthesis', gamma=(1.5, 5.0), max_noise=20.0, prob=0.6)
colour_augmentation = dict(value=0.6)
train_cfg = dict(max_epochs=42, val_interval=42)
