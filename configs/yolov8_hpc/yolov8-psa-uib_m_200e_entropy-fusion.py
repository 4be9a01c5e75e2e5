_base_ = './yolov8-psa_m_200e_entropy-fusion.py'

model = dict(backbone=dict(block=dict(type='C2f_UIB')), neck=dict(block=dict(type='C2f_UIB')))
