_base_ = '../yolov8_hpc/yolov8_n_40e_relative-motion.py'

image_size = 256
mosaic = dict(type='MosaicAffine', scale=0.35)
optim_wrapper = dict(optimizer=dict(type='ConvMuon', lr=0.004, weight_decay=0.05))
train_cfg = dict(max_epochs=8, val_interval=8)
