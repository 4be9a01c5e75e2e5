_base_ = './yolov8_m_200e_entropy-fusion.py'

model = dict(backbone=dict(attention=dict(type='PSA')))
