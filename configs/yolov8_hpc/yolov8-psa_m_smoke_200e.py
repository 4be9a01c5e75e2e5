_base_ = './yolov8_m_smoke_200e.py'

model = dict(backbone=dict(attention=dict(type='PSA')))
