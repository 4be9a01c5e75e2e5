_base_ = './yolov8_s_300e.py'

model_scale = 'n'
