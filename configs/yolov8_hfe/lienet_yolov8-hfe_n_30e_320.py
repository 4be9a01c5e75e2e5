_base_ = './lienet_yolov8_n_30e_320.py'

model = dict(neck=dict(type='WithHFE', host='YOLOv8PAFPN'))
