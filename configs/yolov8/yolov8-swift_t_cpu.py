_base_ = './yolov8_n_muon_cpu.py'

model_scale = 't'
model = dict(backbone=dict(type='SwiftBackbone'), bbox_head=dict(type='SwiftHead'))
train_cfg = dict(max_epochs=40, val_interval=40)
custom_hooks = [_base_.custom_hooks[0], dict(type='CloseMosaicHook', last_epochs=10)]
