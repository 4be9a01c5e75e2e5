_base_ = './lienet_yolov8-hfe_s_300e.py'

model = dict(neck=dict(with_plem=False))
