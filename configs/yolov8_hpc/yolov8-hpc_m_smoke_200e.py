_base_ = './yolov8-psa-uib_m_smoke_200e.py'

model = dict(bbox_head=dict(type='HATHead'))
