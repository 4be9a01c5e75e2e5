_base_ = './lienet_yolov8_s_300e.py'

model = dict(neck=dict(type='WithHFE', host='YOLOv8PAFPN', with_plp=True, with_plem=True))
