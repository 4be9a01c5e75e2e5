_base_ = '../yolov8/yolov8_m_300e.py'

fusion = dict(type='EntropyFrameFusion', method='sum', num_frames=5, signed=False)
train_cfg = dict(max_epochs=200)
train_dataloader = dict(batch_size=4)
optim_wrapper = dict(optimizer=dict(lr=0.01, momentum=0.937))
auto_scale_lr = dict(base_batch_size=4)
