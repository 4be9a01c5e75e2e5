_base_ = './yolov8-psa_m_smoke_200e.py'

model = dict(backbone=dict(block=dict(type='C2f_UIB')), neck=dict(block=dict(type='C2f_UIB')))
