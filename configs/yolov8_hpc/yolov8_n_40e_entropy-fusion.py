_base_ = '../yolov8/yolov8_n_cpu.py'

fusion = dict(type='EntropyFrameFusion', method='sum')
train_cfg = dict(max_epochs=40, val_interval=5)

# A frame has one plume at most, and its edge is vague.
mosaic = dict(type='ObjectMosaic')
model = dict(test_cfg=dict(nms=dict(iou_threshold=0.5)))
custom_hooks = [
    dict(type='EMAHook', ema_type='ForeachExpMomentumEMA', momentum=0.01, gamma=100, update_buffers=True),
    dict(type='CloseMosaicHook', last_epochs=3),
]
