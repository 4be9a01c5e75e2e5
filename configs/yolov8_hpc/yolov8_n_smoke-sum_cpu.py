_base_ = '../yolov8/yolov8_n_cpu.py'

fusion = dict(type='EntropyFrameFusion', method='sum')
train_cfg = dict(max_epochs=40, val_interval=5)
