_base_ = './lienet_yolov8-hfe_n_cpu.py'

model = dict(neck=dict(with_plem=False))
