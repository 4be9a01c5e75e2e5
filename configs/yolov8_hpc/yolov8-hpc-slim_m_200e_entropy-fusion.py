_base_ = './yolov8-hpc_m_200e_entropy-fusion.py'

model = dict(bbox_head=dict(type='SlimHATHead'))
