_base_ = './yolov8_n_cpu.py'

mosaic = dict(type='ObjectMosaic')
train_cfg = dict(max_epochs=46, val_interval=10)
optim_wrapper = dict(optimizer=dict(type='ConvMuon', lr=0.004, weight_decay=0.05))
custom_hooks = [
    dict(type='EMAHook', ema_type='ForeachExpMomentumEMA', momentum=0.01, gamma=100, update_buffers=True),
    dict(type='CloseMosaicHook', last_epochs=3),
]
