_base_ = '../yolov8/yolov8_n_30e_320.py'

# `--enhancer CHECKPOINT` names stage one's weights.
model = dict(enhancer=dict(type='LIENet', frozen=True, checkpoint=None))
