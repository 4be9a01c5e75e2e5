_base_ = './yolov8_n_muon_cpu.py'

model_scale = 't'
model = dict(backbone=dict(type='SwiftBackbone'), bbox_head=dict(type='SwiftHead'))
model.update(train_cfg=dict(assigner=dict(topk=13)), test_cfg=dict(nms=dict(iou_threshold=0.65)))
mosaic = dict(scale=0.35)
train_cfg = dict(max_epochs=40, val_interval=20)
optim_wrapper = dict(optimizer=dict(lr=0.008, weight_decay=0.15))
custom_hooks = [_base_.custom_hooks[0], dict(type='CloseMosaicHook', last_epochs=10)]
