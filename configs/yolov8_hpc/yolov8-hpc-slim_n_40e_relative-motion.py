_base_ = './yolov8_n_40e_relative-motion.py'

model = dict(
    backbone=dict(block=dict(type='C2f_UIB'), attention=dict(type='PSA')),
    neck=dict(block=dict(type='C2f_UIB')),
    bbox_head=dict(type='SlimHATHead'),
)
optim_wrapper = dict(optimizer=dict(lr=0.005))  # depthwise layers learn slowly
