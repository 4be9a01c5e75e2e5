_base_ = '../yolov8/yolov8_s_300e.py'

model = dict(neck=dict(type='WithHFE', host='YOLOv8PAFPN'))
