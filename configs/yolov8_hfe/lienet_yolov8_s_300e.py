_base_ = '../yolov8/yolov8_s_300e.py'

# `--enhancer CHECKPOINT` names stage one's weights. The paper estimates the map at full size.
model = dict(enhancer=dict(type='LIENet', map_stride=1, frozen=True, checkpoint=None))
