_base_ = './lienet_yolov8_n_cpu.py'

model = dict(neck=dict(type='WithHFE', host='YOLOv8PAFPN'))
